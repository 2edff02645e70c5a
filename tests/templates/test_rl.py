"""Worked values, third opinions, refusals and wording for reinforcement learning."""

from itertools import product

import numpy as np
import pytest
from scipy import special

from drills import grade
from drills.authoring import chosen_givens as solving
from drills.support.errors import DisagreementError, UsageError
from solvers.witness import conditional_tables
from templates.rl import q_tables
from tests.support import CATALOGUE, answer_of, drawn, run, sample, solve, value

TD = "q=1 alpha=0.5 reward=1 gamma=0.9 q_next=2,4,9"
MDP = "transitions=[[1,1,2,1,1],[1,2,1,0.5,4],[1,2,3,0.5,0],[2,1,3,1,10]] gamma=0.5"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"q-learning {TD}", 5.05),
        (f"q-learning {TD} terminal=true", 1),
        (f"sarsa {TD} action=2", 2.8),
        (f"expected-sarsa {TD} epsilon=1", 3.25),
        (f"expected-sarsa {TD} epsilon=0.3", 4.51),
        (f"expected-sarsa {TD} epsilon=0.3 terminal=true", 1),
        ("discounted-return rewards=1,2,4 gamma=0.5 t=1", 4),
        ("discounted-return rewards=2 forever=7 gamma=0.9", 65),
        ("discounted-return rewards=2 forever=7 gamma=0.9 t=1", 70),
        ("discounted-return rewards=2 gamma=0.9 t=1", 0),
        ("q-table-size levels=4,5 actions=3,2", 120),
        ("q-table-size levels=1e6,1000 actions=1000", 10**12),
        ("policy-probability values=2,4,9 action=3 epsilon=0.3", 0.8),
        ("policy-probability values=9,4,9 action=3 epsilon=0.3", 0.45),
        ("policy-probability values=3,3 action=1 epsilon=0.3", 0.5),
        ("policy-probability values=1,2,4 action=2 temperature=2", special.softmax([0.5, 1, 2])[1]),
        ("policy-probability values=999,1000 action=2", special.expit(1)),
        ("policy-probability values=-1000,1000 action=2 temperature=0.001", 1),
        (f"value-iteration {MDP}", 2),
        (f"value-iteration {MDP} sweeps=2", 6),
    ],
)
def test_worked_value(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (f"q-learning {TD}", "target", 9.1),
        (f"q-learning {TD}", "error", 8.1),
        (f"q-learning {TD}", "change", 4.05),
        (f"expected-sarsa {TD} epsilon=0.3", "following", 7.8),
        ("discounted-return rewards=1,2,4,8 gamma=0.5", "ahead_1", 6),
        ("discounted-return rewards=1,2,4,8 gamma=0.5 t=1", "ahead_2", 8),
        ("discounted-return rewards=2 forever=7 gamma=0.9", "tail", 70),
        ("q-table-size levels=4,5 actions=3,2", "states", 20),
        ("q-table-size levels=4,5 actions=3,2", "choices", 6),
        ("q-table-size levels=4,5 actions=3,2", "finer", 480),
        ("policy-probability values=2,4,9 action=3 epsilon=0.3", "chances", [0.1, 0.1, 0.8]),
        ("policy-probability values=2,4,9 action=3 epsilon=0.3", "expected", 7.8),
        ("policy-probability values=2,4,9 action=3 epsilon=0.3", "differ", 0.34),
        (f"value-iteration {MDP} sweeps=2", "before", [2, 10]),
        (f"value-iteration {MDP} sweeps=2", "after", [6, 10]),
        (f"value-iteration {MDP} sweeps=2", "other", 10),
        (f"value-iteration {MDP} sweeps=2 find=all", "", [6, 10]),
        ("value-iteration transitions=[[2,1,1,1,3]] gamma=0.5 find=all", "", [3]),
    ],
)
def test_worked_value_of_an_ask(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], dtype=float) == pytest.approx(expected)


def test_value_iteration_finds_the_best_of_all_plans():
    def worth(template, state, plan):
        if not plan or state == 3:
            return template.values[state - 1] if template.values else 0
        return sum(
            chance * (reward + template.gamma * worth(template, int(following), plan[1:]))
            for source, action, following, chance, reward in template.transitions
            if (source, action) == (state, plan[0][state - 1])
        )

    for template in drawn("value-iteration"):
        plans = list(product(product((1, 2), repeat=2), repeat=template.sweeps))
        best = [max(worth(template, state, plan) for plan in plans) for state in (1, 2)]
        assert (template.solve().after, template.solve().answer) == (best, best[template.state - 1])


def test_expected_sarsa_is_the_mean_of_sarsa_over_the_policy():
    for t in drawn("expected-sarsa"):
        givens = {name: given for name, given in t.givens().items() if name != "epsilon"}
        updates = [answer_of(CATALOGUE.template("sarsa")(**givens, action=a + 1)) for a in range(len(t.q_next))]
        greedy = updates[t.q_next.index(max(t.q_next))]
        assert answer_of(t) == pytest.approx((1 - t.epsilon) * greedy + t.epsilon * np.mean(updates))


def test_the_td_witness_takes_its_target_from_the_returns_of_episodes(monkeypatch):
    monkeypatch.setattr("solvers.witness.temporal_difference.returns", lambda rewards, *_: [float(sum(rewards))])
    with pytest.raises(DisagreementError):
        solve(f"sarsa {TD} action=2")


def test_the_entries_of_a_drawn_table_are_counted_one_by_one(monkeypatch):
    templates = drawn("q-table-size")
    assert all(t.solve().finer <= q_tables._MOST_LISTED for t in templates)
    monkeypatch.setattr(conditional_tables, "cells", lambda sizes: 0)
    assert [t.witness()["answer"] for t in templates] == [t.solve().answer for t in templates]


def test_no_statement_tells_what_a_dqn_outputs():
    assert "DQN" not in str(sample("q-table-size", "msq"))


def test_respectively_appears_only_where_sizes_differ():
    assert "respectively" in solve("q-table-size levels=4,5 actions=2")[0].stem
    assert "respectively" not in solve("q-table-size levels=5,5 actions=2")[0].stem


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("discounted-return rewards=1 forever=1 gamma=1", "gamma below 1"),
        ("discounted-return rewards=1 gamma=1 t=2", "from 0 to 1"),
        ("q-table-size levels=1e6,1e6 actions=2", "limit"),
        ("policy-probability values=1,2 action=3", "from 1 to 2"),
        ("policy-probability values=1,2 action=1 epsilon=0.1 temperature=2", "not both"),
        ("value-iteration transitions=[[1,1,1,0.5,1]] gamma=0.5", "sum to 1"),
        (f"value-iteration {MDP} state=3", "no transitions"),
        (f"value-iteration {MDP} values=1,1,1", "must be 0"),
    ],
)
def test_refusal_names_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


def test_an_action_beyond_the_table_is_refused_with_the_cause():
    assert "from 1 to 3" in run(f"solve sarsa {TD} action=4", status=2).stderr


@pytest.mark.parametrize(
    ("line", "answers", "expected"),
    [
        ("discounted-return rewards=1,2,3,4 gamma=0.5", [7, 6, 1 + 0.5 * 2 + 0.25 * 7], "wrong wrong carried"),
        ("q-table-size levels=3,4 actions=5", [7, 30, 4 * 7 * 5], "wrong wrong carried"),
        (
            "policy-probability values=1,2,4 action=1 epsilon=0.3",
            [[0.15, 0.15, 0.7], 0.15 + 0.3 + 2.8],
            "wrong carried",
        ),
        ("policy-probability values=1,2,4 action=1 epsilon=0.3", [[0.2, 0.1, 0.9], 0.2 + 0.2 + 3.6], "wrong wrong"),
    ],
)
def test_a_slip_is_followed_through(line, answers, expected):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    typed = [str(np.round(answer, 4).tolist()) for answer in answers]
    assert " ".join(part.judgement.verdict for part in grade(question, typed).parts) == expected
