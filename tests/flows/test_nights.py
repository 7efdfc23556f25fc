from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from prefect.client.schemas.objects import FlowRun

from evenhand.flows.nights import is_superseded, night_of
from evenhand.flows.publish import name_for

RUN = "20261227-020000-0a1b"


def scheduled(hours_ago, number=1, **fields):
    due = datetime(2026, 1, 1, tzinfo=UTC) - timedelta(hours=hours_ago)
    usual = {"expected_start_time": due, "auto_scheduled": True, "state_type": "SCHEDULED"}
    return FlowRun(id=UUID(int=number), flow_id=UUID(int=0), **usual | fields)


def test_of_missed_nights_and_twins_only_one_runs():
    due = [scheduled(48, 4), scheduled(24, 3), scheduled(0, 1), scheduled(0, 2)]
    assert [is_superseded(night, due) for night in due] == [True, True, True, False]


@pytest.mark.parametrize(
    ("night", "later"),
    [
        ({"auto_scheduled": False}, {}),
        ({"run_count": 2}, {}),
        ({}, {"auto_scheduled": False}),
        ({}, {"parameters": {"experiment": "another.yaml"}}),
        ({}, {"state_type": "CRASHED"}),
        ({}, {"expected_start_time": datetime.now(UTC) + timedelta(days=1)}),
    ],
)
def test_a_night_gives_way_only_to_a_later_one_that_checks_the_same(night, later):
    assert not is_superseded(scheduled(24, **night), [scheduled(0, 2, **later)])


def test_each_run_of_a_day_has_its_own_epoch_and_a_retry_has_the_same(tmp_path):
    times = [datetime(2026, 1, day, hour, tzinfo=UTC) for day in (1, 2) for hour in (2, 14)]
    expected = ["2026-01-01", "2026-01-01 14:00:00", "2026-01-02", "2026-01-02 14:00:00"]
    assert [night_of(due, tmp_path / "nights") for due in times * 2] == expected * 2


BY_HAND = {"auto_scheduled": False, "deployment_id": UUID(int=9)}


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"name": "brave-otter", "auto_scheduled": False}, (f"check {RUN}", ["team"])),
        ({"name": "brave-otter", "deployment_id": UUID(int=9)}, (f"check {RUN}", ["team"])),
        ({"name": "check 20261226-020000-ffff"}, (f"check {RUN}", ["team"])),
        (BY_HAND | {"name": "before-fix"}, ("before-fix", ["team", RUN])),
        (BY_HAND | {"name": "retried", "tags": ["20261226-020000-ffff"]}, ("retried", [RUN])),
    ],
)
def test_only_a_run_that_somebody_started_from_a_deployment_keeps_its_name(fields, named):
    flow_run = scheduled(0, **{"tags": ["team"]} | fields)
    assert name_for(flow_run, "check", RUN) == named
