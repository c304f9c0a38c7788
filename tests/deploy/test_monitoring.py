"""The dashboard and the alerts, against the metrics that the services export."""

import json
import re
from typing import get_args

import pytest
import yaml
from prometheus_client import Counter, Gauge, Histogram

from bobbin_common import metrics, troubles
from bobbin_common.bus.users import SERVICES
from bobbin_orchestrator.monitoring import OVERDUE_SECONDS
from tests.support.samples import ROOT

FOLDER = ROOT / "deploy/monitoring"
(GROUP,) = yaml.safe_load((FOLDER / "alerts.yaml").read_text())["groups"]
PANELS = json.loads((FOLDER / "dashboard.json").read_text())["panels"]
ALERTS = [rule["expr"] for rule in GROUP["rules"]]
CHARTS = [target["expr"] for panel in PANELS for target in panel["targets"]]

SUFFIXES = {Gauge: [""], Counter: ["_total"], Histogram: ["_bucket", "_count", "_sum"]}
OURS = [it for it in vars(metrics).values() if type(it) in SUFFIXES]
LABELS = {
    metric._name + suffix: {*metric._labelnames, *(["le"] if suffix == "_bucket" else [])}
    for metric in OURS
    for suffix in SUFFIXES[type(metric)]
} | {"up": {"job", "service"}}


@pytest.mark.parametrize("query", ALERTS + CHARTS)
def test_a_query_names_only_metrics_and_labels_that_exist(query):
    names = set(re.findall(r"\b(?:bobbin_\w+|up)\b", query))
    assert names
    assert names <= LABELS.keys()
    grouped = ", ".join(re.findall(r"by \((.*?)\)", query))
    labels = {*re.findall(r"\w+", grouped), *re.findall(r'(\w+)=~?"', query)}
    assert labels <= {label for name in names for label in LABELS[name]}


def test_every_metric_is_on_the_dashboard():
    assert [it._name for it in OURS if it._name not in " ".join(CHARTS)] == []


def test_the_first_alert_is_for_an_overdue_reply_and_agrees_with_the_ops_channel():
    assert ALERTS[0] == f"max(bobbin_oldest_owed_seconds) > {OVERDUE_SECONDS}"


def test_the_troubles_that_alert_exist():
    named = "|".join(re.findall(r'kind=~"(.*?)"', " ".join(ALERTS))).split("|")
    assert set(named) <= set(get_args(troubles.Kind))


def test_every_service_is_scraped():
    (job,) = yaml.safe_load((FOLDER / "prometheus.yaml").read_text())["scrape_configs"]
    assert set(job["dns_sd_configs"][0]["names"]) == SERVICES
