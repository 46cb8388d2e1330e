"""The probes, the metrics and the log."""

import json

from harness.objects import node, pod
from harness.proxy import Fault
from harness.stowage import stowage
from harness.system import wait_for


def test_probes_are_open_and_metrics_need_an_authorized_caller(cluster):
    cluster.api.create(node("n0"), pod("a"), pod("huge", "64"))
    daemon = cluster.run()
    daemon.wait_until_working()
    assert [daemon.fetch(path) for path in ("/healthz", "/livez", "/readyz")] == [(200, "ok")] * 3
    assert [daemon.fetch("/metrics", token)[0] for token in ("", "wrong", cluster.token())] == [401, 401, 403]

    expected = {
        'scheduler_pending_pods{queue="unschedulable"}': 1,
        'scheduler_schedule_attempts_total{profile="default-scheduler",result="scheduled"}': 1,
        'scheduler_pod_scheduling_sli_duration_seconds_count{attempts="1"}': 1,
        "scheduler_scheduling_algorithm_duration_seconds_count": 2,
    }
    expected |= {
        'scheduler_queue_incoming_pods_total{event="UnschedulablePodAdd",queue="active"}': 2,
        'scheduler_queue_incoming_pods_total{event="ScheduleAttemptFailure",queue="unschedulable"}': 1,
        "scheduler_preemption_attempts_total": 0,
        "scheduler_preemption_victims_count": 0,
    }
    text = daemon.fetch("/metrics", cluster.plane.admin_token)[1]
    assert 'verb="GET",le="0.025"' in text and "\nprocess_start_time_seconds " in text
    wait_for("the metrics", lambda: expected.items() <= daemon.metrics(cluster.plane.admin_token).items())


def test_it_serves_a_given_certificate_and_can_open_its_metrics(cluster):
    certificate = cluster.api.authority
    daemon = cluster.run(
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={certificate.with_suffix('.key')}",
        "--authorization-always-allow-paths=/healthz,/metrics",
    )
    daemon.wait_until_working()
    assert daemon.fetch("/metrics", authority=certificate)[0] == 200


def test_a_port_that_is_taken_is_an_error(cluster):
    first = cluster.run()
    first.wait_until_working()
    second = stowage(
        "run", f"--kubeconfig={cluster.kubeconfig()}", "--bind-address=127.0.0.1", f"--secure-port={first.port}"
    )
    assert second.returncode == 2
    assert "Address already in use" in second.stderr


def test_it_waits_for_a_kind_that_it_needs_but_not_for_an_optional_one(cluster):
    cluster.api.create(node("n0"), pod("a"))
    proxy = cluster.start_proxy()
    forbidden = {"/persistentvolumes?", "/devices?", "/volumeattachments?"}
    proxy.rule = lambda request: Fault.FORBID if any(part in request.path for part in tuple(forbidden)) else None
    daemon = cluster.run(kubeconfig=cluster.kubeconfig(server=proxy.url))
    daemon.wait_for_log("Cannot list")
    assert (daemon.fetch("/livez")[0], daemon.fetch("/readyz")[0], cluster.placements()) == (200, 500, {})
    forbidden.remove("/persistentvolumes?")
    assert cluster.wait_until_bound(1) == {"a": "n0"}


def test_the_log_is_json_on_request_and_never_holds_a_token(cluster):
    cluster.api.create(node("n0"), pod("a"))
    daemon = cluster.run("-v=10", "--logging-format=json")
    cluster.wait_until_bound(1)
    daemon.metrics(cluster.plane.admin_token)
    assert daemon.terminate() == 0
    lines = [json.loads(line) for line in daemon.log().splitlines()]
    assert any(line["msg"] == "Bound" and line["pod"] == "default/a" for line in lines)
    assert cluster.token() not in daemon.log() and cluster.plane.admin_token not in daemon.log()
