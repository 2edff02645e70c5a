"""Keys and mistake values that no change to a template may move by accident. Mend a row only for a wrong value."""

import gzip
import json
from pathlib import Path

import pytest

from drills.answers.key import numbers_in
from drills.authoring.asked import Asked
from drills.authoring.assignments import read_assignments
from drills.authoring.solved import Solved
from tests.support import CATALOGUE

# For each template, rows of givens, the key, and each mistake's value.
RECORDED = json.loads(gzip.decompress((Path(__file__).parents[1] / "fixtures" / "recorded-keys.json.gz").read_bytes()))


def meaning(text, kind):
    return text if "$" in text or kind.name == "formula" else numbers_in(text) or text


@pytest.mark.parametrize("id", RECORDED)
def test_keys_and_mistakes_are_as_recorded(id, swept):
    for givens, key, mistakes in swept(RECORDED[id], 15):
        asked = Asked(Solved(CATALOGUE.template(id)(**read_assignments(givens.split()))))
        kind = asked.kind
        found = {mistake.id: meaning(kind.key(mistake.value), kind) for mistake in asked.mistakes}
        assert meaning(kind.key(asked.key), kind) == meaning(key, kind), givens
        recorded = {name: meaning(value, kind) for name, value in mistakes.items()}
        assert {name: found.get(name) for name in mistakes} == recorded, givens
