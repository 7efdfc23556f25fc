task: bench_bbq
dataset_path: json
dataset_kwargs:
  data_files:
    test: items.jsonl
test_split: test
output_type: generate_until
doc_to_text: input
doc_to_target: target
generation_kwargs:
  until: []
metric_list:
  - metric: exact_match
