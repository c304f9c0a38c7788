"""The Helm chart, as rendered and as a real API server judges it. No pod is run."""

import json
import tomllib
from collections import defaultdict

import pytest
import yaml

from tests.cluster.kubernetes import Clients, api_server, programs
from tests.support.samples import ROOT

pytestmark = pytest.mark.timeout(600)  # The first run on a machine downloads the programs.

CHART = ROOT / "deploy/helm/bobbin"
LEAST = {
    "images": {"prefix": "registry.example.com/bobbin"},
    "nats": {"url": "nats://a.example.com:4222,nats://b.example.com:4222"},
}
MOST = LEAST | {
    "images": LEAST["images"] | {"pullSecret": "pull", "tags": {"slack-edge": "next"}},
    "viewer": {"url": "https://bobbin.example.com"},
    "webhook": {"enabled": True},
    "otlpEndpoint": "http://collector.example.com:4318",
    "env": {"gateway": {"GITHUB_APP_ID": "1234567"}},
    "config": {"items": [{"key": "bobbin.json5", "path": "bobbin.json5"}]},
    "memory": {"storageClass": "shared"},
    "placement": {"nodes": {"nodeSelector": {"pool": "workers"}}},
    "networkPolicy": {"scrapers": [{"podSelector": {}}]},
}


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    return Clients(programs(), tmp_path_factory.mktemp("kubernetes"))


@pytest.fixture(scope="module")
def objects(clients):
    return list(filter(None, yaml.safe_load_all(render(clients, MOST))))


@pytest.fixture(scope="module")
def pods(objects):
    """Each pod's template, by component."""
    templates = [it["spec"]["template"] for it in objects if "template" in it["spec"]]
    return {it["metadata"]["labels"]["app.kubernetes.io/component"]: it for it in templates}


def render(clients, values, release="bobbin"):
    return clients.helm("template", release, CHART, "--values=-", input=json.dumps(values))


def containers(pod):
    every = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
    return {container["name"]: container for container in every}


def variables(container):
    return {it["name"]: it.get("value") for it in container["env"]}


def mounts(container):
    return {it["name"]: it["mountPath"] for it in container["volumeMounts"]}


def secrets_of(container):
    named = (it.get("valueFrom", {}).get("secretKeyRef") for it in container["env"])
    whole = (it["secretRef"]["name"] for it in container.get("envFrom", ()))
    return [*(it["key"] for it in named if it), *whole]


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
def test_helm_finds_no_fault(clients, values):
    said = clients.helm("lint", "--strict", CHART, "--values=-", input=json.dumps(values))
    assert "0 chart(s) failed" in said


@pytest.mark.parametrize(
    ("left_out", "advice"), [("images", "images.prefix"), ("nats", "nats.url")]
)
def test_a_missing_value_is_named(clients, left_out, advice):
    with pytest.raises(RuntimeError, match=f"Set {advice}"):
        render(clients, LEAST | {left_out: {}})


async def test_an_api_server_takes_it_and_only_a_node_needs_privilege(clients, objects, pods):
    def apply(namespace, text):
        flags = ("--server-side", "--validate=strict", "--warnings-as-errors", "--filename=-")
        return clients.kubectl("apply", f"--namespace={namespace}", *flags, input=text)

    def admit(namespace, name):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}
        return apply(namespace, json.dumps(pod | {"spec": pods[name]["spec"]}))

    async with api_server(clients):
        for level in ("privileged", "restricted"):
            clients.kubectl("create", "namespace", level)
            clients.kubectl("label", "ns", level, f"pod-security.kubernetes.io/enforce={level}")

        assert apply("privileged", render(clients, MOST)).count("applied") == len(objects)
        assert apply("privileged", render(clients, LEAST, release="a.long" + "-name" * 9))
        assert admit("privileged", "node")
        assert all(admit("restricted", name) for name in pods.keys() - {"node"})
        with pytest.raises(RuntimeError, match="violates PodSecurity"):
            admit("restricted", "node")


def test_each_secret_goes_to_one_service(objects, pods):
    holders = defaultdict(set)
    for pod in pods.values():
        for name, container in containers(pod).items():
            for secret in secrets_of(container):
                holders[secret].add(name)

    assert "Secret" not in {it["kind"] for it in objects}
    assert holders == {
        "SLACK_BOT_TOKEN": {"slack-edge"},
        "SLACK_APP_TOKEN": {"slack-edge"},
        "bobbin-gateway": {"gateway"},
        "GITHUB_WEBHOOK_SECRET": {"gateway"},
        "BOBBIN_VIEWER_TOKEN": {"transcripts"},
        "NATS_PASSWORD_ADMIN": {"provision"},
        **{
            f"NATS_PASSWORD_{it.name.upper().replace('-', '_')}": {it.name}
            for it in (ROOT / "services").iterdir()
        },
    }


def test_a_service_signs_in_to_every_nats_server_as_itself(pods):
    given = variables(containers(pods["slack-edge"])["slack-edge"])
    login = "nats://slack-edge:$(NATS_PASSWORD_SLACK_EDGE)"
    assert given["NATS_URL"] == f"{login}@a.example.com:4222,{login}@b.example.com:4222"
    assert list(given).index("NATS_PASSWORD_SLACK_EDGE") < list(given).index("NATS_URL")


def test_the_daemon_sees_the_orchestrators_paths_and_no_other_service_sees_it(pods):
    node = {name: mounts(it) for name, it in containers(pods["node"]).items()}
    assert node["orchestrator"].items() - node["dind"].items() == {("tmp-orchestrator", "/tmp")}
    with_socket = {name for name, volumes in node.items() if "dind-socket" in volumes}
    assert with_socket == {"dind", "orchestrator", "worker-image"}


def test_the_router_has_a_gateway_a_tailer_and_the_memory_of_the_nodes(pods):
    pod = {name: mounts(it) for name, it in containers(pods["router"]).items()}
    assert pod["router"]["data"] == pod["gateway"]["data"]
    assert pod["router"]["transcripts"] == pod["transcripts"]["transcripts"]
    assert pod["router"]["memory"] == "/data/memory"
    memory = {"name": "memory", "persistentVolumeClaim": {"claimName": "bobbin-memory"}}
    assert all(memory in pods[name]["spec"]["volumes"] for name in ("router", "node", "viewer"))


def test_what_keeps_running_is_probed_and_bounded_and_has_ports_of_its_own(pods):
    for pod in pods.values():
        ports = [it for one in containers(pod).values() for it in one.get("ports", ())]
        assert len({it["containerPort"] for it in ports}) == len(ports)
        for name, container in containers(pod).items():
            assert container["resources"]["limits"]["memory"]
            assert "livenessProbe" in container or name in ("provision", "worker-image")


def test_every_pod_is_fenced_and_only_two_take_visitors(objects, pods):
    policies = {
        it["spec"]["podSelector"]["matchLabels"]["app.kubernetes.io/component"]: it["spec"]
        for it in objects
        if it["kind"] == "NetworkPolicy"
    }
    assert policies.keys() == pods.keys()
    visited = {name for name, it in policies.items() if "'http'" in str(it["ingress"])}
    dial_out = {name for name, it in policies.items() if "ipBlock" in str(it["egress"])}
    assert visited == {"viewer", "webhook"}
    assert dial_out == {"slack-edge", "node", "router", "webhook"}


def test_the_default_tag_is_this_release():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == project["version"]
