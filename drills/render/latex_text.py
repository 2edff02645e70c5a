"""Plain text for pdflatex, printed as typed or refused."""

import re
import unicodedata

from drills.support.errors import RenderError

_GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa "
    "λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega "
    "Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega"
)
_SIGNS = (
    "× times ≤ le ≥ ge ≠ ne ≈ approx ∼ sim ∝ propto ≡ equiv ∞ infty ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup "
    "∩ cap ∅ emptyset ∀ forall ∃ exists ∂ partial ∇ nabla ∑ sum ∏ prod ∫ int √ surd ⋅ cdot ∘ circ ⊙ odot "
    "⊗ otimes ⊕ oplus ⊤ top ⊥ bot → rightarrow ← leftarrow ↔ leftrightarrow ⇒ Rightarrow ⇔ Leftrightarrow "
    "↦ mapsto ↑ uparrow ↓ downarrow ℓ ell ‖ Vert ⟨ langle ⟩ rangle ∧ wedge ∨ vee ✓ checkmark ★ bigstar"
)
_WORDS = f"{_GREEK} {_SIGNS}".split()
_MATHS = {char: f"\\{name}" for char, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)} | {
    "−": "-",
    "′": "{}'",
    "ο": "o",
    **{char: rf"\mathbb{{{letter}}}" for char, letter in zip("ℝℕℤℚℂ𝔼", "RNZQCE", strict=True)},
    **{char: rf"\mathrm{{{latin}}}" for char, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
}
_ESCAPES = {char: f"\\{char}" for char in "%&#_${}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# What pdflatex reads as UTF-8 with T1 fonts.
_NATIVE = re.compile(r"(?![ĦħĸĿŀŉŦŧſ])[\t\n -~\xa0-\u017fȘșȚț–—‘’‚“”„†‡•…‰‹›€™]")


def latex_text(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    # Pairs that TeX would join into one other glyph.
    return re.sub(r"(-(?=[-–])|,(?=,)|'(?=')|[!?](?=‘))", r"\1{}", escaped)


def ascii_maths(latex: str) -> str:
    """Maths in which `λ` and the like are commands."""
    return re.sub(r"[^\x00-\x7f]", lambda char: rf"\text{{{_character(char[0])}}}", latex)


def _character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if char in _MATHS:
        return f"${_MATHS[char]}${{}}" if char != "×" else char
    if _NATIVE.match(char):
        return char
    if char.isspace():
        return " "
    style = unicodedata.decomposition(char).partition(" ")[0]
    if style in ("<super>", "<sub>"):
        return rf"\text{style[1:-1]}script{{{latex_text(unicodedata.normalize('NFKC', char))}}}"
    return _accented(char)


def _accented(char: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", char))
    if not (marks and base.isascii() and all(mark in _ACCENTS for mark in marks)):
        name = unicodedata.name(char, f"U+{ord(char):04X}")
        raise RenderError(f"pdflatex has no font for '{char}' ({name}). Export a .pdf, which uses the system's fonts.")
    for mark in reversed(marks):
        base = f"\\{_ACCENTS[mark]}{{{base}}}"
    return base
