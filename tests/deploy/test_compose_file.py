"""What deploy/compose.yaml gives each container, read from the file itself."""

import re
import runpy
from itertools import combinations

import pytest
import yaml

from bobbin_common.bus.users import User
from bobbin_common.draining import DRAIN_SECONDS
from tests.support.samples import ROOT

DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
OPERATOR = COMPOSE["services"].pop("bobbin")
SERVICES = COMPOSE["services"]
"""What `up` starts."""
OURS = sorted(path.parents[2].name for path in ROOT.glob("services/*/src/*/__main__.py"))


def those(condition):
    return {name for name, service in SERVICES.items() if condition(service)}


def mounts(service):
    return [volume.split(":") for volume in service.get("volumes", [])]


def leads_out(network):
    options = network.get("driver_opts", {})
    masquerades = options.get("com.docker.network.bridge.enable_ip_masquerade") != "false"
    return masquerades and not network.get("internal")


def ways_out(service):
    return {it for it in service.get("networks", []) if leads_out(COMPOSE["networks"][it] or {})}


def access_to(volume):
    """How each container mounts it."""
    return {
        name: "ro" if "ro" in options else "rw"
        for name, service in SERVICES.items()
        for source, _, *options in mounts(service)
        if source == volume
    }


@pytest.mark.parametrize("name", OURS)
def test_every_service_has_a_container_built_from_its_own_folder(name):
    assert SERVICES[name]["build"]["args"] == {"SERVICE": name}


@pytest.mark.parametrize(
    ("secret", "holder"),
    [
        ("SLACK_BOT_TOKEN", "slack-edge"),
        ("SLACK_APP_TOKEN", "slack-edge"),
        ("ANTHROPIC_API_KEY", "gateway"),
        ("ANTHROPIC_AUTH_TOKEN", "gateway"),
        ("CLAUDE_CODE_OAUTH_TOKEN", "gateway"),
        ("GITHUB_APP_PRIVATE_KEY", "gateway"),
        ("GITHUB_TOKEN", "gateway"),
        ("GITHUB_WEBHOOK_SECRET", "gateway"),
        ("SERVICE_MCP_TOKEN", "gateway"),
        ("connections.env", "gateway"),
        ("BOBBIN_VIEWER_TOKEN", "transcripts"),
    ],
)
def test_a_secret_reaches_one_service(secret, holder):
    assert those(lambda service: secret in str(service)) == {holder}


def test_no_container_can_read_the_env_file():
    sources = {source for service in SERVICES.values() for source, *_ in mounts(service)}
    assert {path for path in sources if (DEPLOY / path).is_dir() and "/" in path} == {"./config"}
    env_files = [it["path"] for service in SERVICES.values() for it in service.get("env_file", [])]
    assert env_files == ["connections.env"]
    assert "/connections.env" in (DEPLOY / ".gitignore").read_text().split()


def test_the_example_names_every_variable():
    used = set(re.findall(r"\$\{(\w+)", (DEPLOY / "compose.yaml").read_text()))
    named = set(re.findall(r"^(?:# )?(\w+)=", (DEPLOY / ".env.example").read_text(), re.MULTILINE))
    assert used - named == {"COMPOSE_PROJECT_NAME", "SLACK_API_URL"}


def test_files_from_the_host_are_read_only():
    from_host = [m for service in SERVICES.values() for m in mounts(service) if "/" in m[0]]
    assert {mount[-1] for mount in from_host} == {"ro"}


def test_only_the_orchestrator_and_the_builder_reach_the_daemon():
    reach = those(lambda service: "dind-socket" in [source for source, *_ in mounts(service)])
    assert reach == {"dind", "orchestrator", "worker-image"}


def test_the_daemon_listens_on_its_socket_alone():
    assert SERVICES["dind"]["command"] == ["dockerd", "--host", "unix:///dind/docker.sock"]


def test_each_container_has_only_the_data_that_it_needs():
    readers = dict.fromkeys(("orchestrator", "router", "dind"), "ro")
    assert access_to("sockets") == {"gateway": "rw", **readers}
    writers = dict.fromkeys(("gateway", "orchestrator", "router"), "rw")
    assert access_to("memory") == {"transcripts": "ro", "dind": "ro", **writers}
    assert set(access_to("transcripts")) == {"orchestrator", "router", "transcripts", "dind"}


def test_the_daemon_sees_a_workers_folders_where_the_orchestrator_does():
    def places(name):
        return {(source, target) for source, target, *_ in mounts(SERVICES[name])}

    assert places("orchestrator") <= places("dind")


def test_few_containers_have_a_way_out_and_they_share_none():
    assert those(ways_out) == {"slack-edge", "gateway", "dind", "collector"}
    for one, another in combinations(SERVICES.values(), 2):
        assert not ways_out(one) & ways_out(another)


def test_no_container_falls_back_to_the_default_network():
    assert those(lambda s: s.get("networks") or s.get("network_mode") == "none") == set(SERVICES)


def test_only_the_services_are_on_the_bus():
    assert those(lambda service: "bus" in service.get("networks", [])) == {
        "nats",
        "provision",
        *OURS,
    }


def test_only_the_viewer_and_the_webhook_are_published_and_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert set(published) == {"transcripts", "gateway"}
    assert all(port.startswith("127.0.0.1:") for ports in published.values() for port in ports)


@pytest.mark.parametrize("name", OURS)
def test_a_service_can_be_monitored_and_has_time_to_drain(name):
    assert "monitoring" in SERVICES[name]["networks"]
    assert int(SERVICES[name]["stop_grace_period"].removesuffix("s")) > DRAIN_SECONDS


@pytest.mark.parametrize("name", sorted(set(SERVICES) - {"dind"}))
def test_all_but_the_daemon_run_without_privileges(name):
    service = SERVICES[name]
    expected = ("0:0", ["DAC_OVERRIDE", "FOWNER"]) if name == "transcripts" else ("1000:1000", None)
    assert (service["user"], service.get("cap_add")) == expected
    assert service["cap_drop"] == ["ALL"]
    assert service["read_only"]
    assert "privileged" not in service


@pytest.mark.parametrize("name", [*OURS, "nats", "dind"])
def test_what_keeps_running_is_checked_and_restarted(name):
    assert SERVICES[name]["healthcheck"]["test"]
    assert SERVICES[name]["restart"] == "unless-stopped"


def test_nats_has_a_write_on_disk_before_it_acknowledges_it():
    assert re.search(r"^ *sync_interval: always$", (DEPLOY / "nats.conf").read_text(), re.MULTILINE)
    # Before 2.10.23, a crash alone could erase a stream.
    major, minor = re.search(
        r"=nats:(\d+)\.(\d+)", (DEPLOY / "nats.Dockerfile").read_text()
    ).groups()
    assert (int(major), int(minor)) >= (2, 11)


@pytest.mark.parametrize("name", OURS)
def test_a_service_is_its_own_user_of_the_bus_and_waits_for_provisioning(name):
    password, service = User(name).password_variable, SERVICES[name]
    assert service["environment"]["NATS_URL"] == f"nats://{name}:${{{password}}}@nats:4222"
    assert those(lambda other: password in str(other)) == {name, "nats"}
    assert service["depends_on"]["provision"] == {"condition": "service_completed_successfully"}


def test_no_password_of_the_bus_may_be_empty_and_no_service_has_the_admins():
    environment = SERVICES["nats"]["environment"]
    given = {name: value for name, value in environment.items() if name.startswith("NATS_")}
    assert given.keys() == {user.password_variable for user in User}
    assert all(value.startswith(f"${{{name}:?") for name, value in given.items())
    assert those(lambda service: "NATS_PASSWORD_ADMIN" in str(service)) == {"nats", "provision"}


def test_the_operators_container_runs_only_when_asked_and_starts_no_service():
    assert OPERATOR["profiles"]
    assert list(OPERATOR["depends_on"]) == ["nats"]
    assert OPERATOR["cap_drop"] == ["ALL"]
    assert OPERATOR["cap_add"] == ["DAC_OVERRIDE", "FOWNER", "CHOWN"]


@pytest.mark.parametrize(
    ("user", "commands"),
    [
        ("ops", ["", "tail --kind backup", "sessions", "wakes", "usage", "grants", "doctor"]),
        ("admin", ["sessions --stop 1.2", "cycle", "grants --revoke=a", "backup -", "restore -"]),
    ],
)
def test_only_a_command_that_must_runs_as_the_admin(user, commands):
    user_for = runpy.run_path(str(DEPLOY / "operate.py"))["user_for"]
    assert {user_for(command.split()) for command in commands} == {user}
