import pytest
from selenium.webdriver.common.by import By

POLICY = {
    "apiVersion": "descheduler/v1alpha2",
    "kind": "DeschedulerPolicy",
    "profiles": [
        {
            "name": "default",
            "plugins": {"balance": {"enabled": ["LowNodeUtilization"]}},
            "pluginConfig": [
                {"name": "LowNodeUtilization", "args": {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 60}}}
            ],
        }
    ],
}


def node(name, cpu="10", **more):
    room = {"cpu": cpu, "memory": "64Gi", "pods": "110", **more}
    return {"kind": "Node", "metadata": {"name": name}, "status": {"allocatable": room}}


def placed(each, pool, zone):
    each["metadata"]["labels"] = {"karpenter.sh/nodepool": pool, "topology.kubernetes.io/zone": zone}
    return each


def pod(name, cpu="1", on="", owner=None, **more):
    owners = [{"kind": "ReplicaSet", "name": owner, "uid": owner, "controller": True}] if owner else []
    container = {"name": "main", "resources": {"limits": {"cpu": cpu, **more}}}
    metadata = {"name": name, "ownerReferences": owners}
    return {"kind": "Pod", "metadata": metadata, "spec": {"nodeName": on, "containers": [container]}}


def section(browser, title):
    return browser.find_element(By.XPATH, f"//section[h2='{title}']")


def rows(browser, title):
    script = "return [...arguments[0].querySelector('tbody').rows].map(r => [...r.cells].map(c => c.textContent))"
    return browser.execute_script(script, section(browser, title))


def headings(browser, title):
    return [each.get_attribute("textContent") for each in section(browser, title).find_elements(By.TAG_NAME, "th")]


def titles(browser):
    return [each.text for each in browser.find_elements(By.TAG_NAME, "h2")]


def text(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).text


def click(browser, title, label):
    button = section(browser, title).find_element(By.XPATH, f".//button[.='{label}']")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
    button.click()


def test_schedule_shows_loads_cards_and_what_would_place_the_rest(report, browser):
    gpus = node("gpus", **{"nvidia.com/gpu": "2"})
    report(
        "schedule", [gpus, pod("old", "2", on="gpus"), pod("share", **{"koordinator.sh/gpu": "40"}), pod("big", "9")]
    )

    assert text(browser, "h1") == "1 of 2 pods fits nowhere"
    assert rows(browser, "Nodes") == [["gpus", "20% → 30%", "0%", "1% → 2%"]]
    assert rows(browser, "Placements") == [["default/share", "gpus", "GPU 0"]]
    assert [card.text.split("\n") for card in browser.find_elements(By.CLASS_NAME, "gpu")] == [
        ["#0", "0% → 40%"],
        ["#1", "0%"],
    ]
    [[name, why, nearest, fixes]] = rows(browser, "Pending")
    assert (name, why) == ("default/big", "0/1 nodes are available: 1 Insufficient cpu.")
    assert "2 cpu short" in nearest and "cpu" in fixes


def test_rebalance_shows_thresholds_waves_and_kept_pods(report, browser):
    crowd = [pod(f"web-{i}", on="hot", owner="web") for i in range(3)]
    plan = report("rebalance", [node("hot"), node("cool"), pod("bare", "6", on="hot"), *crowd], policy=POLICY)

    assert text(browser, "h1") == "Move 3 pods, in 3 waves"
    assert "Overutilized nodes\n1 → 0" in text(browser, "#figures")
    assert {row[0]: row[1] for row in rows(browser, "Nodes")} == {"hot": "90% → 60%", "cool": "0% → 30%"}
    assert (text(browser, ".rule.lower span"), text(browser, ".rule.upper span")) == ("20%", "60%")
    moves = [[f"Wave {move['wave']}", move["pod"], move["from"], move["to"]] for move in plan["moves"]]
    assert [row[:4] for row in rows(browser, "Moves")] == moves
    assert [(row[0], row[-1]) for row in rows(browser, "Kept")] == [("default/bare", plan["kept"][0]["reason"])]


def test_deploy_shows_the_plan_or_the_refusal(report, browser):
    report("deploy", [node("a", "2"), node("b")], "--replicas=3", "--pin-cpus", workload=pod("web", "1500m"))
    assert text(browser, "h1") == "3 replicas of default/web go on 2 nodes"
    assert rows(browser, "Capacity") == [["a", "0", "1", "1", "cpu"], ["b", "0", "2", "6", "cpu"]]
    assert rows(browser, "New replicas")[0] == ["default/web-1", "a", "cores 0:100,1:50"]

    refusal = report("deploy", [node("a", "2")], "--replicas=3", status=1, workload=pod("web"))
    assert text(browser, "h1") == "No plan for default/web"
    assert refusal["message"] in text(browser, "#context")


def test_nodes_with_room_come_first_and_hide_the_domain_that_they_share(report, browser):
    small, large = (f"ip-10-0-0-{i}.eu-west-1.compute.internal" for i in (1, 2))
    report("deploy", [node(small, "1"), node(large)], workload=pod("web", "2"))
    assert [row[0] for row in rows(browser, "Capacity")] == [large, small]

    cell = section(browser, "Capacity").find_element(By.TAG_NAME, "td")
    assert cell.find_element(By.CLASS_NAME, "domain").size["width"] < 20
    select = "getSelection().selectAllChildren(arguments[0]); return getSelection().toString().trim()"
    assert browser.execute_script(select, cell) == large


def test_an_empty_cluster_still_gives_a_page(report, browser):
    report("schedule", [])
    assert text(browser, "h1") == "There are no pods to place"


@pytest.mark.parametrize("name", ["</script><b id=bold>x", "<!--<script>", "<i id=bold>&amp;\"'{data}\\ \u2028ü"])
def test_names_stay_text(report, browser, name):
    report("deploy", [node(name, **{"nvidia.com/gpu": "1"})], workload=pod(name))

    assert rows(browser, "New replicas") == [[f"default/{name}-1", name]]
    assert rows(browser, "Nodes")[0][0] == rows(browser, "GPU cards")[0][0] == name
    assert browser.find_elements(By.ID, "bold") == []


def test_five_thousand_nodes_draw_few_rows_and_can_be_searched_and_sorted(report, browser):
    nodes = [node(f"node-{i}", cpu="1" if i == 77 else "10") for i in range(5000)]
    report("schedule", nodes + [pod(f"old-{i}", on=f"node-{i}") for i in range(5000)] + [pod("new")])
    assert browser.execute_script("return document.querySelectorAll('*').length") < 1000

    click(browser, "Nodes", "Show 200 more")
    assert len(rows(browser, "Nodes")) == 215

    click(browser, "Nodes", "CPU")
    click(browser, "Nodes", "CPU")
    assert rows(browser, "Nodes")[0][:2] == ["node-77", "100%"]

    browser.find_element(By.ID, "search").send_keys("NODE 4999")
    assert [row[0] for row in rows(browser, "Nodes")] == ["node-4999"]
    assert "Nothing here matches." in section(browser, "Placements").text


def test_a_report_that_cannot_be_written_is_an_error_and_replaces_no_input(stowage, tmp_path):
    missing = stowage("schedule", [node("a")], "--report", tmp_path / "absent/report.html")
    assert missing.returncode == 2 and "No such file or directory" in missing.stderr

    mistaken = stowage("schedule", [node("a")], "--report", tmp_path / "filename.json")
    assert mistaken.returncode == 2 and "is not an .html file" in mistaken.stderr
    assert (tmp_path / "filename.json").read_text().startswith("{")


def test_check_and_drill_say_what_was_asked_and_what_would_help(report, browser):
    cluster = [node("n0", "2"), node("n1", "1"), pod("web-1", "2", on="n0", owner="web")]
    report("drill", cluster, "outage", "--nodes", "n0", status=1)
    assert text(browser, "h1") == "Losing n0: 1 workload down"
    assert "An outage of n0 was played" in text(browser, "header")
    assert rows(browser, "Workloads")[0][:3] == ["ReplicaSet default/web", "down", "0 of 1"]

    report("check", cluster, status=1, release=pod("<b>new</b>", "2"))
    [[name, change, result, _, fixes]] = rows(browser, "Workloads")
    assert (name, change, result) == ("Pod default/<b>new</b>", "new", "stalls at 0 of 1")
    assert "Add 1 node like n0." in fixes


def test_status_shows_pools_zones_and_risks(report, browser):
    nodes = [placed(node("a"), "general", "eu-1a"), placed(node("b"), "general", "eu-1b")]
    web = [pod(f"web-{i}", "2", on="a", owner="web") for i in range(2)]
    report("status", [*nodes, placed(node("c", "4"), "spot", "eu-1b"), *web, pod("big", "12")])

    assert text(browser, "h1") == "3 nodes in 2 pools; 1 pod is stuck"
    assert [row[:3] for row in rows(browser, "Pools")] == [["general", "2", "20%"], ["spot", "1", "0%"]]
    assert [row[:3] for row in rows(browser, "Zones")] == [["eu-1a", "1", "40%"], ["eu-1b", "2", "0%"]]
    [[name, _, _, why, command]] = rows(browser, "Pending")
    assert (name, command) == ("default/big", "stowage explain default/big")
    assert "the largest node that it may use has 10" in why
    assert rows(browser, "In one zone or on one node") == [
        ["default/web", "ReplicaSet", "2", "all on one node", "stowage drill outage --nodes a"]
    ]
    assert "Quotas nearly spent" not in titles(browser)
    assert [each.text for each in browser.find_elements(By.CLASS_NAME, "legend") if each.text] == [
        "each step is a node, the fullest first"
    ]


def test_a_page_says_what_was_asked_of_which_cluster_and_when(report, browser, tmp_path):
    report("schedule", [node("<b id=bold>")], "--drain", "<b id=bold>", "--now", "2025-01-31T12:00:00Z")

    assert text(browser, "#question").startswith("stowage schedule --drain '<b id=bold>' --now 2025-01-31T12:00:00Z")
    assert browser.find_elements(By.ID, "bold") == []
    assert text(browser, "#context").startswith(f"Asked of {tmp_path / 'filename.json'}.")
    assert text(browser, "#context").endswith("Made on 2025-01-31 at 12:00 UTC.")


@pytest.mark.parametrize("flags, pool", [((), "general"), (("--pool-label", "topology.kubernetes.io/zone"), "eu-1a")])
def test_each_node_has_its_pool_and_zone(report, browser, flags, pool):
    report("schedule", [placed(node("a"), "general", "eu-1a"), pod("new")], *flags)

    assert headings(browser, "Nodes")[:3] == headings(browser, "Placements")[1:] == ["Node", "Pool", "Zone"]
    assert rows(browser, "Nodes")[0][:3] == rows(browser, "Placements")[0][1:] == ["a", pool, "eu-1a"]


def test_a_drain_shows_what_it_causes_ahead_of_what_was_pending_before(report, browser):
    old = pod("old", "20")
    old["metadata"]["uid"] = "old"
    report("schedule", [node("a"), node("b", "1"), old, pod("web-1", "2", on="a", owner="web")], "--drain", "a")

    assert text(browser, "h1").endswith("fits nowhere, beside 1 pod already Pending")
    assert "Pending\n1\nPending before\n1" in text(browser, "#figures")
    assert [row[0] for row in rows(browser, "Pending")] == ["default/web-1"]
    assert [row[0] for row in rows(browser, "Pending before")] == ["default/old"]
    assert titles(browser).index("Pending") < titles(browser).index("Nodes") < titles(browser).index("Pending before")


def test_the_searches_show_the_nodes_that_go_and_the_pods_that_get_in(report, browser):
    nodes = [placed(node("a"), "general", "eu-1a"), placed(node("b"), "general", "eu-1b")]
    cluster = [*nodes, pod("bare", "4", on="a"), pod("web-1", "4", on="b", owner="web")]
    report("shrink", cluster, "--iterations=200")
    [freed] = [dict(zip(headings(browser, "Nodes to remove"), row)) for row in rows(browser, "Nodes to remove")]
    assert (freed["Node"], freed["Pool"], freed["Zone"]) == ("b", "general", "eu-1b")
    assert "CPU requested\n40% → 80%" in text(browser, "#figures")
    assert "leaves" in section(browser, "Nodes").text

    report("make-room", [*cluster, pod("big", "8")], "--iterations=200")
    assert rows(browser, "Admitted") == [["default/big", "b", "general", "eu-1b"]]


@pytest.mark.parametrize("cpu, share", [("1250m", "13%"), ("1246m", "12%")])
def test_a_share_is_the_same_wherever_it_stands(report, browser, cpu, share):
    dated = pod("web", cpu, on="a")
    dated["metadata"] |= {"uid": "web", "creationTimestamp": "2024-03-01T00:00:00Z"}
    report("status", [node("a"), dated])

    assert rows(browser, "Pools")[0][2] == rows(browser, "Nodes")[0][1] == share
    assert f"CPU requested\n{share}" in text(browser, "#figures")
    assert "newest running pod was created on 2024-03-01" in text(browser, "#context")


def test_the_headline_has_the_nodes_to_add_and_the_pods_that_a_quota_refuses(report, browser):
    quota = {"kind": "ResourceQuota", "metadata": {"name": "few"}, "spec": {"hard": {"pods": "1"}}}
    report("schedule", [node("a"), quota, pod("one", "8"), pod("two", "8")], "--add-nodes=auto", "--like=a")
    assert text(browser, "h1") == "Add 1 node. All 2 pending pods fit; admission would refuse 1"


def test_explain_shows_each_workloads_cause_fixes_and_nearest_nodes(report, browser):
    web = [pod(f"web-{i}", "6", owner="web") for i in range(2)]
    report("explain", [placed(node("a"), "general", "eu-1a"), pod("old", "5", on="a"), *web, pod("small")])

    assert text(browser, "h1") == "2 of 3 pods cannot start now"
    [[name, count, cause, fixes], small] = rows(browser, "Pods")
    assert (name, count, cause) == ("default/web", "2", "Insufficient cpu on 1 of 1 node")
    assert "cpu" in fixes and small[2] == "would go to a"
    assert rows(browser, "Nearest nodes")[0][:4] == ["default/web", "a", "general", "eu-1a"]
