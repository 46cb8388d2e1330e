"""An input past a limit is refused before it can fill the memory."""

import gzip
import json
import resource

import pytest

MIB = 1 << 20


def alias_bomb():
    levels = (f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 14))
    return "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(levels)


def manifest(kind, name, **body):
    return json.dumps({"kind": kind, "metadata": {"name": name}, **body})


def deployment(name, replicas):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{}]}}
    return manifest("Deployment", name, spec={"replicas": replicas, "template": template})


def resources(first, count):
    return {f"example.com/r{number}": 1 for number in range(first, first + count)}


def pod_with(requests):
    return manifest("Pod", "p", spec={"containers": [{"resources": {"requests": each}} for each in requests]})


PAST_A_LIMIT = {
    "JSON object size": lambda: '{"a": "' + "x" * 40 * MIB + '"}',
    "YAML object size": lambda: "a: " + "x" * 40 * MIB,
    "JSON values": lambda: '{"a": [' + "1," * 15 * MIB + "1]}",
    "YAML values": lambda: "a:\n" + "- 1\n" * 3 * MIB,
    "JSON nesting": lambda: '{"a": ' + "[" * 200_000 + "]" * 200_000 + "}",
    "YAML nesting": lambda: "a: " + "[" * 200_000,
    "alias values": alias_bomb,
    "alias bytes": lambda: f"a: &a {'x' * MIB}\nb: [{'*a, ' * 1000}]",
    "gzip": lambda: gzip.compress(b'{"kind": "Secret"}') + gzip.compress(b" " * 16 * MIB) * 200,
    "replicas of one workload": lambda: deployment("a", 2_000_000_000),
    "replicas in all": lambda: "".join(deployment(f"a{number}", 100_000) for number in range(20)),
    "resources of a container": lambda: pod_with([resources(0, 200_000)]),
    "resources of a pod": lambda: pod_with([resources(number, 1) for number in range(100_000)]),
    "resources of a node": lambda: manifest("Node", "a", status={"capacity": resources(0, 200_000)}),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_it_is_refused_under_a_memory_cap(stowage, tmp_path, limit):
    content = PAST_A_LIMIT[limit]()
    (tmp_path / "input").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert "limit" in stowage("schedule", "-f", tmp_path / "input", status=2, preexec_fn=cap_memory).stderr


def test_running_out_of_memory_within_the_limits_is_an_error_too(stowage):
    result = stowage("schedule", "-f", "-", input=deployment("a", 1_000_000), status=2, preexec_fn=cap_memory)
    assert "out of memory" in result.stderr
