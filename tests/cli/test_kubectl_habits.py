import json

import pytest
from fleet import deployment, node_name

IMPORTERS = ["data/importer-5d8f7c6b9-00000", "data/importer-5d8f7c6b9-00001"]
POLICY = {
    "apiVersion": "descheduler/v1alpha2",
    "kind": "DeschedulerPolicy",
    "profiles": [
        {
            "name": "p",
            "pluginConfig": [{"name": "RemoveDuplicates"}],
            "plugins": {"balance": {"enabled": ["RemoveDuplicates"]}},
        }
    ],
}
MANIFEST = {"kind": "Pod", "metadata": {"name": "new"}, "spec": {"containers": [{"name": "main"}]}}


@pytest.fixture
def answer(on_fleet):
    return lambda *args, **options: json.loads(on_fleet(*args, "-o", "json", **options).stdout)


def pods_of(entries):
    return [each["pod"] for each in entries]


@pytest.mark.parametrize(
    "words",
    [
        "importer",
        "data/importer",
        "deploy/importer",
        "deploy importer",
        "pod importer-5d8f7c6b9-00000 importer-5d8f7c6b9-00001",
        "deployment.apps/importer -n data",
        "data/Deployments/importer",
        "rs/importer-5d8f7c6b9",
        "po/importer-5d8f7c6b9-00000 pods/importer-5d8f7c6b9-00001",
        "-l app=importer",
        "-n data -l app!=renderer",
        "-n data importer-5d8f7c6b9-00000 pod/importer-5d8f7c6b9-00001",
    ],
)
def test_a_workload_is_found_as_kubectl_names_it(answer, words):
    assert pods_of(answer("explain", *words.split())["pods"]) == IMPORTERS


@pytest.mark.parametrize(
    "words, message",
    [
        ("explain web", "payments/deployment/web, shop/deployment/web"),
        ("explain sts/importer", 'did you mean "data/importer"?'),
        ("explain deploy/improter", 'did you mean "data/importer"?'),
        ("explain importer -n shop", "no pod or workload importer in shop"),
        ("explain -n dta", 'did you mean "data"?'),
        ("status -l app=nothing", "no pod has labels that match"),
        ("status --pool-label nothing", "no node has the label"),
        ("order --pool-label nodegroup", 'did you mean "eks.amazonaws.com/nodegroup"?'),
        ("status -n pay", 'did you mean "payments"?'),
        ("status -n nothing", "the cluster has data, ml, payments, shop"),
        ("drill drain --nodes general", 'did you mean "eks.amazonaws.com/nodegroup=general"?'),
        ("drill drain --nodes pool=general", 'did you mean "eks.amazonaws.com/nodegroup=general"?'),
        ("drill drain -l team=sharde", 'did you mean "team=shared"?'),
        ("drill outage node-1", "a node goes after --nodes"),
        ("capacity deploy/web", "a workload goes after --workload"),
        ("capacity --workload deploy/wep -n shop", "neither a file nor a workload"),
        ("capacity --workload web.yaml", "web.yaml: cannot be opened"),
        ("deploy --workload shop/api -o yaml", "give --workload a manifest"),
        ("drain", "stowage drill drain"),
    ],
)
def test_a_name_that_matches_nothing_or_too_much_is_refused(on_fleet, words, message):
    assert message in on_fleet(*words.split(), status=2).stderr


@pytest.mark.parametrize("name", [f"node/{node_name('gpu', 1)}", "ip-10-1-100-001", "ip-10-1-100-001…"])
def test_a_node_is_found_as_kubectl_or_a_table_names_it(answer, name):
    assert answer("drill", "outage", "--nodes", name, status=None)["drills"][0]["nodes"] == [node_name("gpu", 1)]


def test_a_namespace_narrows_the_answer_and_all_namespaces_widens_it(answer):
    assert pods_of(answer("explain", "-n", "ml")["pods"]) == ["ml/train-5d8f7c6b9-00000"]
    assert len(answer("explain", "-n", "ml", "-A")["pods"]) == len(answer("explain")["pods"]) == 6
    assert {pod.split("/")[0] for pod in pods_of(answer("order", "-n", "payments")["pods"])} == {"payments"}


def test_schedule_puts_manifests_in_the_namespace_and_hides_none(answer):
    elsewhere = MANIFEST | {"metadata": {"name": "new", "namespace": "other"}}
    result = answer("schedule", "-n", "payments", "--fail-on-unschedulable", more=[MANIFEST, elsewhere])
    assert (pods_of(result["placements"]), result["unschedulable"]) == (["payments/new", "other/new"], [])


def test_an_operators_stateful_set_is_found_by_its_own_name(answer):
    _, stateful_set, pod = deployment("watch/metrics", {"cpu": "99"}, [""])
    stateful_set["kind"] = pod["metadata"]["ownerReferences"][0]["kind"] = "StatefulSet"
    stateful_set["metadata"]["ownerReferences"][0]["kind"] = "Prometheus"
    found = answer("explain", "sts/metrics-5d8f7c6b9", more=[stateful_set, pod])["pods"]
    assert pods_of(found) == ["watch/metrics-5d8f7c6b9-00000"]


def test_a_namespace_does_not_hide_that_its_pods_would_be_preempted(on_fleet):
    urgent = deployment("ops/urgent", {"nvidia.com/gpu": "8"}, [""], priority=100)
    assert "would preempt ml/serve" in on_fleet("schedule", "-n", "ml", more=urgent).stderr
    assert "would preempt" not in on_fleet("schedule", "-n", "shop", more=urgent).stderr


def test_names_of_several_namespaces_get_a_warning(on_fleet):
    assert "several namespaces" in on_fleet("order", "-o", "name").stderr
    assert on_fleet("order", "-o", "name", "-n", "shop").stderr == ""


def test_rebalance_moves_only_the_chosen_pods(answer):
    def moved(*args):
        plan = answer("rebalance", "--policy", "-", "--no-verify", *args, input=json.dumps(POLICY))
        return {pod.split("/")[0] for pod in pods_of(plan["moves"])}

    assert moved() == moved("-n", "payments") == {"payments"}
    assert moved("-n", "shop") == moved("-l", "app=fraud") == set()


def test_capacity_counts_a_workload_of_the_cluster(answer):
    nodes = answer("capacity", "--workload", "deploy/serve", "-n", "ml")["nodes"]
    assert [(each["existing"], each["capacity"]) for each in nodes if each["existing"]] == [(1, 0), (1, 0)]
    # 49.5 of the pool's CPUs are free, and half of one is stranded.
    assert answer("capacity", "--workload", "payments/fraud")["total"] == 49


def test_output_by_name_is_what_kubectl_takes(on_fleet):
    assert on_fleet("explain", "importer", "-o", "name").stdout.split() == [f"pod/{pod[5:]}" for pod in IMPORTERS]
    nodes = on_fleet("capacity", "--workload", "payments/fraud", "-o", "name").stdout.split()
    assert nodes == [f"node/{node_name('general', i)}" for i in range(23)]


def test_flags_may_come_before_the_command(on_fleet):
    assert on_fleet("-n", "ml", "-ojson", "explain").stdout == on_fleet("explain", "-n", "ml", "-ojson").stdout


def test_help_and_version_are_commands_too(stowage):
    assert stowage("version").stdout == stowage("--version").stdout
    assert stowage("help").stdout == stowage("--help").stdout
    assert stowage("help", "drill").stdout == stowage("drill", "--help").stdout != stowage("help").stdout
    assert 'did you mean "drill"?' in stowage("help", "dril", status=2).stderr


def test_a_flag_that_is_given_two_values_gets_a_warning(on_fleet):
    assert "--preset takes one value" in on_fleet("status", "--preset", "packing", "--preset", "default").stderr
    assert on_fleet("status", "--preset", "packing", "--preset", "packing").stderr == ""


def test_like_replicas_are_explained_once(on_fleet):
    assert on_fleet("explain", "renderer").stdout.count("fits on none of") == 1
    assert on_fleet("explain", "renderer", "--all").stdout.count("fits on none of") == 3


@pytest.mark.parametrize(
    "words",
    [
        "status",
        "status --all",
        "explain",
        "explain shop/web",
        "schedule --explain --drain topology.kubernetes.io/zone=eu-1a",
        "order",
        "capacity --workload shop/web --all",
        "deploy --workload payments/fraud --replicas 30",
        "drill outage --each topology.kubernetes.io/zone",
        "drill drain -l eks.amazonaws.com/nodegroup=general",
        "rebalance --policy examples/policy.yaml --all",
        "shrink --iterations 2000",
        "make-room --iterations 2000",
        "run --help",
        "--help",
    ],
)
def test_no_line_is_wider_than_120_columns(on_fleet, words):
    result = on_fleet(*words.split(), status=None)
    assert result.stdout
    assert max(map(len, (result.stdout + result.stderr).splitlines())) <= 120


def test_long_lists_go_by_workload_and_pool_unless_the_output_is_wide(on_fleet):
    drain = ["schedule", "--drain", "topology.kubernetes.io/zone=eu-1a"]
    summed_up = on_fleet(*drain).stdout
    assert summed_up.split()[:2] == ["WORKLOAD", "PLACED"]
    assert summed_up.index("\nUnschedulable\n") < summed_up.index("Pending before this change")
    assert node_name("general", 1) in on_fleet(*drain, "-o", "wide").stdout
    assert on_fleet("capacity", "--workload", "shop/web").stdout.split()[:2] == ["POOL", "NODES"]


def test_a_long_warning_breaks_between_its_clauses_unless_the_output_is_for_a_program(on_fleet):
    container = {"name": "main", "resources": {"reqests": {"cpu": "1"}}}
    slip = MANIFEST | {"metadata": {"name": "a-pod-with-a-long-name"}, "spec": {"containers": [container]}}
    [whole] = on_fleet("schedule", "-o", "json", more=[slip]).stderr.splitlines()[:1]
    lines = on_fleet("schedule", more=[slip]).stderr.splitlines()
    assert max(map(len, lines)) <= 120 < len(whole)
    assert " ".join(" ".join(lines).split()).startswith(whole)
    assert any("unknown field, ignored" in line for line in lines)
    assert any('did you mean "requests"?' in line for line in lines)


def test_many_moves_go_by_deployment(on_fleet):
    crowd = deployment("ops/crowd", {"cpu": "10m"}, [node_name("general", 13)] * 40)
    flags = ["rebalance", "--policy", "-", "--no-verify", "-n", "ops"]
    summed_up = on_fleet(*flags, more=crowd, input=json.dumps(POLICY)).stdout
    assert "Deployment ops/crowd" in summed_up and "crowd-5d8f7c6b9" not in summed_up
    assert on_fleet(*flags, "--all", more=crowd, input=json.dumps(POLICY)).stdout.count("crowd-5d8f7c6b9-0") >= 30


def test_shrink_tells_the_nodes_that_one_cause_holds_together(on_fleet):
    hosts = [node_name("general", i) for i in range(12)]
    cache = deployment("ops/cache", {"cpu": "10m"}, hosts, volumes=[{"name": "scratch", "emptyDir": {}}])
    table = on_fleet("shrink", "--iterations=100", more=cache).stdout
    assert table.count("it has an emptyDir") == 1
    assert "Pods with local storage hold 12 nodes" in table
