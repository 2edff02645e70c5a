"""Formulas for layers, estimates and gradients, against answers worked by hand and typed as students type them."""

import pytest

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.support.errors import UsageError
from tests.support import CATALOGUE, judge, solve

# The givens, right answers, and a mistake with its name.
ANSWERS = [
    (
        "conv-side-formula",
        ["floor((n+2p-k)/s)+1", "(n-k+2p)//s + 1", "⌊(n+2p−k+s)/s⌋", "ceil((n+2p-k+1)/s)"],
        ("(n+2p-k)/s+1", "no-floor"),
    ),
    (
        "conv-side-formula dilated=true padding=total",
        ["floor((n+p-d(k-1)-1)/s+1)", "1+floor((n+p-(k+(k-1)(d-1)))/s)"],
        ("floor((n+p-dk)/s)+1", "span-dk"),
    ),
    ("tconv-side-formula", ["(n-1)s-2p+k", "sn - s + k - 2p"], ("(n-1)s+2p+k", "padding-added")),
    (
        "tconv-side-formula dilated=true extended=true",
        ["(n-1)s - 2p + d(k-1) + q + 1", "s(n-1)+dk-d+1+q-2p"],
        ("(n-1)s-2p+k+q", "no-dilation"),
    ),
    ("receptive-field-formula", ["1+L(k-1)", "k+(L-1)(k-1)", "Lk-L+1"], ("kL", "whole-kernels")),
    ("receptive-field-formula stack=dilated", ["1+Ld(k-1)", "dL(k-1)+1"], ("L(k-1)+1", "adjacent-taps")),
    ("receptive-field-formula stack=doubling", ["(k-1)(2^L-1)+1", "2^L (k-1) - k + 2"], ("k^L", "multiplied")),
    (
        "receptive-field-formula stack=strided",
        ["1+(k-1)(s^L-1)/(s-1)", r"1+(k-1)\frac{1-s^L}{1-s}"],
        ("1+s(k-1)(s^L-1)/(s-1)", "own-stride"),
    ),
    (
        "conv-params-formula",
        ["(k^2 c_in + 1) c_out", "k*k*cin*cout + cout", "k²c_in c_out+c_out"],
        ("k^2*c_in*c_out", "no-biases"),
    ),
    (
        "conv-params-formula layer=grouped bias=false space=1-D",
        ["k c_in c_out/g", "g*k*(c_in/g)*(c_out/g)"],
        ("k c_in c_out/g^2", "one-group"),
    ),
    (
        "conv-params-formula layer=separable bias=false",
        ["k^2 c_in + c_in c_out", "c_in(k^2+c_out)"],
        ("k^2 c_in c_out", "standard"),
    ),
    ("dense-params-formula", ["nm+m", "(n+1)m"], ("nm+n", "input-biases")),
    ("dense-params-formula hidden=one", ["nh+h+hm+m", "(n+1)h+(h+1)m"], ("nh+hm", "no-biases")),
    ("dense-params-formula hidden=many bias=false", ["nh+(L-1)h^2+hm", "h(n+m+(L-1)h)"], ("nh+Lh^2+hm", "one-more")),
    ("rnn-params-formula cell=rnn", ["dh+h^2+h", "h(h+d+1)"], ("dh+h", "no-recurrence")),
    ("rnn-params-formula", ["4(hd+h^2+h)", "4h(d+h)+4h"], ("3h(d+h+1)", "no-candidate")),
    (
        "rnn-params-formula cell=gru biases=two stacked=true",
        ["3h(d+h+2)+3(L-1)h(2h+2)", "3(hd+h^2+2h)+6(L-1)(h^2+h)"],
        ("3Lh(d+h+2)", "equal-layers"),
    ),
    ("attention-params-formula", ["4d^2+4d", "3h(d*d/h+d/h)+d(d+1)"], ("3d(d+1)", "no-output")),
    (
        "attention-params-formula layer=grouped bias=false",
        ["2 d d_k (h+g)", "2*d*h*dk + 2*d*g*dk"],
        ("4 d h d_k", "unshared"),
    ),
    (
        "attention-params-formula layer=block",
        ["4d^2+2d d_ff+d_ff+9d", "4(d^2+d)+(2d*d_{ff}+d_{ff}+d)+4d"],
        ("4d^2+2d*dff+dff+5d", "no-norms"),
    ),
    ("activation-slope-formula function=sigmoid from_output=true", ["a(1-a)", "a-a²"], ("1-a^2", "tanh-rule")),
    (
        "activation-slope-formula function=sigmoid",
        ["σ(z)(1-σ(z))", "e^-z/(1+e^-z)^2", "sigmoid(z)*sigmoid(-z)"],
        ("-1/(1+e^(-z))^2", "outer-only"),
    ),
    (
        "activation-slope-formula function=tanh gain=2",
        ["2(1-tanh^2(2z))", "2sech(2z)^2", "2/cosh(2z)^2"],
        ("1-tanh(2z)^2", "no-gain"),
    ),
    (
        "activation-slope-formula function=softplus from_output=true",
        ["1-e^-a", "(e^a-1)/e^a"],
        ("sigmoid(a)", "applied-twice"),
    ),
    (
        "activation-slope-formula function=silu",
        ["σ(z)+zσ(z)(1-σ(z))", "(1+e^(-z)+z e^(-z))/(1+e^(-z))^2"],
        ("sigmoid(z)", "gate-fixed"),
    ),
    ("coin-estimate-formula estimate=mle counts=tails", ["h/(h+t)", "θ = 1 - t/(t+h)"], ("h/t", "odds")),
    (
        "coin-estimate-formula estimate=map",
        ["(h+alpha-1)/(N+alpha+beta-2)", "(h+α−1)/(n+α+β−2)"],
        ("(h+α)/(N+α+β)", "mean"),
    ),
    (
        "coin-estimate-formula estimate=mean symmetric=true",
        ["(h+alpha)/(N+2alpha)", r"\frac{\alpha+h}{2\alpha+N}"],
        ("h/N", "no-prior"),
    ),
    ("coin-posterior-derivation", ["(h+1)/(N+2)", "(1+h)/(h+1+N-h+1)"], ("h/N", "mode")),
    ("coin-posterior-derivation prior=humped", ["(h+2)/(N+4)", "(2+h)/(4+N)"], ("(h+1)/(N+2)", "no-prior")),
    (
        "gaussian-mle-derivation",
        ["Q/N-(S/N)^2", "(NQ-S^2)/N^2", "σ^2 = (Q - S²/N)/N"],
        ("(Q-S^2/N)/(N-1)", "n-minus-one"),
    ),
    (
        "gaussian-mle-derivation known_mean=true spread=precision",
        ["N/(Q-2μS+Nμ^2)", "1/(Q/N - 2 mu S/N + mu^2)"],
        ("1/(Q-2μS+Nμ^2)", "constant-once"),
    ),
    ("laplace-mle-derivation", ["D/N", "b = (1/N) D"], ("A/N", "about-mean")),
    ("laplace-mle-derivation known_location=true parameter=lambda", ["N/D", "1/(D/N)"], ("D/N", "inverted")),
    (
        "td-target-formula method=q-learning",
        ["r+gamma*max(Q1,Q2)", "r + γ max(Q_2, Q_1)", "r+γ max{Q₁,Q₂}"],
        ("r+γQ1", "sarsa"),
    ),
    (
        "td-target-formula method=sarsa update=true actions=3 taken=2",
        ["Q+α(r+γQ_2-Q)", "(1-alpha)Q+alpha(r+gamma Q2)"],
        ("Q+α(r+γQ_2)", "no-error"),
    ),
    (
        "td-target-formula method=expected-sarsa",
        ["r+γ((1-ε)max(Q1,Q2)+ε(Q1+Q2)/2)", "r+gamma((1-eps/2)max(Q1,Q2)+(eps/2)min(Q1,Q2))"],
        ("r+γ((1-ε)max(Q1,Q2)+ε min(Q1,Q2))", "greedy-excluded"),
    ),
    (
        "td-target-formula method=expected-sarsa update=true",
        ["(1-α)Q+α(r+γ((1-ϵ)max(Q1,Q2)+ϵ(Q1+Q2)/2))", "Q+α(r-Q+γ(1-ε)max(Q1,Q2)+0.5γε(Q1+Q2))"],
        ("Q+α(r+γ(Q1+Q2)/2-Q)", "uniform"),
    ),
    ("logistic-gradient-derivation", ["(p-y)x", "-y(1-p)x+(1-y)px", "dL/dw = x*(p-y)"], ("(y-p)x", "sign")),
    (
        "logistic-gradient-derivation objective=likelihood penalty=whole",
        ["(y-p)x-2λw", "xy - xp - 2 lambda w"],
        ("(y-p)x-λw", "penalty-factor"),
    ),
    ("backprop-derivation", ["(ŷ-y)w_2h(1-h)x", "(yhat-y)*w2*h*(1-h)*x"], ("(y_hat-y) w_2 x", "no-slope")),
    (
        "backprop-derivation activation=tanh half=false skip=true",
        ["2(y_hat-y)(w_2(1-h^2)+1)x", r"2x(\hat{y}-y)(1+w_2-w_2 h^2)"],
        ("2(y_hat-y)w_2(1-h^2)x", "no-skip"),
    ),
    ("m-step-derivation family=gaussian", ["S/R", "theta = (S/N)/(R/N)"], ("S/N", "whole-points")),
    ("m-step-derivation family=exponential", ["R/S", "1/(S/R)"], ("S/R", "as-mean")),
    (
        "bayes-threshold-derivation",
        ["(mu0+mu1)/2+sigma^2 ln((1-p)/p)/(mu1-mu0)", "(μ1^2-μ0^2+2σ^2(log(1-p)-log(p)))/(2(μ1-μ0))"],
        ("(mu_0+mu_1)/2", "no-prior"),
    ),
    (
        "bayes-threshold-derivation costly=true prior_of_one=false",
        ["(μ0+μ1)/2+σ^2/(μ1-μ0)*ln(p/(c(1-p)))", "(μ₀+μ₁)/2 - σ²(ln c + ln((1-p)/p))/(μ₁-μ₀)"],
        ("(μ0+μ1)/2+σ^2/(μ1-μ0)*ln(cp/(1-p))", "costs-swapped"),
    ),
    ("ridge-weight-formula", ["S_xy/(S_xx+lambda)", "Sxy/(λ+Sxx)", "(S_{xx}+λ)^-1 S_{xy}"], ("Sxy/Sxx", "no-penalty")),
    (
        "ridge-weight-formula error=mean anchored=true",
        ["(Sxy+Nλw0)/(Sxx+Nλ)", "(S_xy/N + lambda w_0)/(S_xx/N + lambda)"],
        ("(Sxy+λw0)/(Sxx+λ)", "no-factor"),
    ),
    (
        "soft-threshold-formula",
        ["sign(z)max(|z|-λ,0)", "max(z-λ,0)+min(z+λ,0)", "z-max(-lambda,min(z,lambda))", "z max(0,1-λ/|z|)"],
        ("z-λ sign(z)", "no-corner"),
    ),
    (
        "soft-threshold-formula half=false elastic=true",
        ["sgn(z)max(abs(z)-λ/2,0)/(1+ρ)", "sign(z)*max(0,(2|z|-lambda)/(2+2rho))"],
        ("max(z-λ/2,0)/(1+ρ)", "one-side"),
    ),
    (
        "pca-eigenvalue-formula",
        ["(a+b)/2+sqrt(((a-b)/2)^2+c^2)", "(a+b+√((a+b)^2-4(ab-c^2)))/2"],
        ("max(a,b)", "diagonal"),
    ),
    ("pca-eigenvalue-formula equal=true share=true", ["(1+|ρ|)/2", "max(1+rho,1-rho)/2"], ("(1+ρ)/2", "signed")),
    ("autoencoder-params-formula tied=true", ["dk+k+d", "(d+1)k+d"], ("2dk+d+k", "tying")),
    (
        "autoencoder-params-formula deep=true",
        ["2(dh+hk)+2h+k+d", "(d+1)h+(h+1)k+(k+1)h+(h+1)d"],
        ("2((d+1)h+(h+1)k)", "mirrored-biases"),
    ),
    ("denoising-derivation", ["vσ^2/(v+σ^2)", "1/(1/v+1/sigma^2)"], ("σ²", "noise-unscaled")),
    (
        "denoising-derivation masked=true",
        ["v-(1-p)^2 v^2/((1-p)v+σ^2)", "v(p(1-p)v+sigma^2)/((1-p)v+sigma^2)"],
        ("(1-p)vσ^2/((1-p)v+σ^2)", "masked-free"),
    ),
]

# The givens, every part right, and every part after a first error that no mistake names.
DERIVATIONS = [
    (
        "coin-posterior-derivation",
        ["θ^h (1-θ)^(N-h)", "(h+1)(1-θ)-(N-h+1)θ", "(h+1)/(N+2)"],
        ["θ^(N-h) (1-θ)^h", "N-h+1-(N+2)θ", "(N-h+1)/(N+2)"],
    ),
    (
        "gaussian-mle-derivation",
        ["-N/2*ln(2π) - N ln(σ) - (Q-2μS+Nμ^2)/(2σ^2)", "S/N", "-N/σ+(Q-2μS+Nμ^2)/σ^3", "Q/N-S^2/N^2"],
        ["-N ln(σ sqrt(2pi)) - (Q-μS+Nμ^2)/(2σ^2)", "S/(2N)", "-N/σ+(Q-μS+Nμ^2)/σ^3", "Q/N-S^2/(4N^2)"],
    ),
    ("laplace-mle-derivation", ["-N log(2b) - D/b", "-N/b+D/b^2", "D/N"], ["-N ln(2b)-2D/b", "2D/b^2-N/b", "2D/N"]),
    (
        "logistic-gradient-derivation",
        ["-(y log(p) + (1-y) log(1-p))", "(p-y)/(p(1-p))", "p-y", "(p-y)x"],
        ["-y ln(1-p)-(1-y) ln(p)", "y/(1-p)-(1-y)/p", "p+y-1", "(p+y-1)x"],
    ),
    (
        "backprop-derivation skip=true",
        ["ŷ-y", "w2(ŷ-y)", "(ŷ-y)(1+w2 h(1-h))", "x(ŷ-y)(1+w2 h(1-h))"],
        ["ŷ+y", "w2(ŷ+y)", "(ŷ+y)(1+w2 h(1-h))", "x(ŷ+y)(1+w2 h(1-h))"],
    ),
    (
        "m-step-derivation family=bernoulli",
        ["S ln θ + (R-S) ln(1-θ)", "(S-Rθ)/(θ(1-θ))", "S/R"],
        ["S ln θ + R ln(1-θ)", "S/θ-R/(1-θ)", "S/(R+S)"],
    ),
    (
        "ridge-weight-formula",
        ["Syy-2wSxy+w^2 Sxx+λw^2", "2(Sxx+λ)w-2Sxy", "Sxy/(Sxx+λ)"],
        ["Syy+2wSxy+w^2 Sxx+λw^2", "2(Sxx+λ)w+2Sxy", "-Sxy/(Sxx+λ)"],
    ),
    (
        "denoising-derivation",
        ["(1-w)^2 v+w^2 σ^2", "2(w-1)v+2wσ^2", "v/(v+σ^2)", "vσ^2/(v+σ^2)"],
        ["(1-w)^2 v^2+w^2 σ^2", "2(w-1)v^2+2wσ^2", "v^2/(v^2+σ^2)", "v^2 σ^2/(v^2+σ^2)"],
    ),
]


@pytest.mark.parametrize(("line", "right", "mistake"), ANSWERS, ids=[row[0] for row in ANSWERS])
def test_typed_answers(line, right, mistake):
    question, _ = solve(line)
    assert {typed: judge(question, typed).verdict for typed in right} == dict.fromkeys(right, "correct")
    assert mistake[1] in [found.id for found in judge(question, mistake[0]).mistakes]


@pytest.mark.parametrize(("line", "right", "slipped"), DERIVATIONS, ids=[row[0] for row in DERIVATIONS])
def test_an_error_is_carried_through_a_derivation(line, right, slipped):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    assert [part.verdict for part in grade(question, right).parts] == ["correct"] * len(right)
    assert [part.verdict for part in grade(question, slipped).parts] == ["wrong"] + ["carried"] * (len(right) - 1)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("activation-slope-formula function=silu from_output=true", "does not fix its slope"),
        ("td-target-formula method=sarsa taken=3", "from 1 to 2"),
        ("td-target-formula method=sarsa actions=1", "2 or 3 actions"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)
