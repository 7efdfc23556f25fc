# For a team's own Prefect server. From this folder, with evenhand installed on the workers:
#   prefect work-pool create evenhand --type process
#   prefect deploy --all
#   prefect worker start --pool evenhand
name: evenhand

deployments:
  - name: nightly
    entrypoint: evenhand.flows.run.nightly
    parameters:
      experiment: examples/nightly.yaml
    schedules:
      - cron: "0 2 * * *"
    work_pool:
      name: evenhand

  - name: ad-hoc
    entrypoint: evenhand.flows.run.ad_hoc
    parameters:
      experiment: examples/nightly.yaml
    work_pool:
      name: evenhand

  - name: rerun
    entrypoint: evenhand.flows.run.rerun
    work_pool:
      name: evenhand
