"""How a vision Transformer turns an image into tokens."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor, prod
from typing import Any, Self

from drills import Ask, Claim, Decimal, Form, Lesson, Mistake, Quantities, Rng, Step, Whole, Working, require, sqrt
from solvers.exact.reals import ratio
from templates.common.biases import flipped_bias
from templates.common.paired_claims import paired
from templates.transformers.patch_givens import PatchGivens

_FLATTENED = r"A flattened patch has $<<this.patch_side>>^2 \times <<channels>> = <<patch_values>>$ values."


class VitPatches(PatchGivens):
    """Patches, tokens and embedding parameters of a vision Transformer, with or without masking."""

    id, topic = "vit-patches", "transformers"
    answer = Whole(0)
    asks = {
        "patches": Ask("the number of patches in an image"),
        "side": Ask("the side of a patch in pixels", Whole(1)),
        "tokens": Ask("the number of tokens in the whole sequence"),
        "patch_values": Ask("the length of a flattened patch", why=_FLATTENED),
        "projection": Ask("the number of parameters in the dense layer"),
        "position_table": Ask("the number of parameters in the position embeddings"),
        "parameters": Ask("the number of parameters in the dense layer and all learned embeddings together"),
        "scores": Ask(
            "the number of scores in one head's attention over the whole sequence",
            why="$<< length or tokens >>^2 = <<scores>>$.",
        ),
        "visible": Ask("the number of visible patches"),
        "masked": Ask("the number of masked patches"),
        "encoder_tokens": Ask("the number of tokens that the encoder gets in pretraining"),
        "saving": Ask("the factor by which masking divides the number of attention scores in the encoder", Decimal(1)),
    }
    forms = (
        Form("patch-size", when=lambda t: t.length, difficulty=2, parts=("patches", "side"), backwards=True),
        Form(
            "masked",
            when=lambda t: t.mask_ratio is not None,
            difficulty=2,
            marks=2,
            minutes=3,
            parts=("tokens", "encoder_tokens", "saving"),
        ),
        Form(
            "embedding",
            when=lambda t: t.d_model,
            difficulty=2,
            marks=2,
            minutes=4,
            parts=("tokens", "projection", "parameters"),
        ),
        Form("tokens", parts=(), types=("nat", "mcq", "msq")),
    )
    lesson = Lesson(
        """A vision Transformer cuts an image into patches, flattens each, and maps it to a token with one shared dense
        layer. A class token usually joins them. Halving the patch's side gives four times as many patches, and about
        sixteen times as many attention scores.""",
        formula=r"""For an $H \times W$ image with $C$ channels, patches of side $P$ and width $d$:
        - There are $N = (H / P) (W / P)$ patches, and $T = N + 1$ tokens with a class token.
        - Parameters: $(P^2 C + 1) d$ in the dense layer, $T d$ for positions and $d$ for the class token.
        - Masking a share $r$ leaves $\lfloor N (1 - r) \rfloor$ patches. Scores go as the square of the tokens.""",
        conventions=[
            """We add one class token by default, and give it a position embedding. Models that pool the patches have
            none (`class_tokens=0`).""",
        ],
        names=["ViT", "patch embedding", "CLS token", "masked autoencoder", "MAE"],
        source="Zhang, Lipton, Li and Smola, Dive into Deep Learning, Transformers for Vision",
    )

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        patch = rng.choice((4, 6, 8, 10, 12, 14, 16, 20, 32) if form.backwards else (4, 8, 14, 16, 32))
        rows = rng.choice((4, 6, 8, 10, 12, 14, 16))
        columns = rows + rng.choice((0, 0, 2, 4, 6))
        givens: dict[str, Any] = {
            "height": rows * patch,
            "width": columns * patch,
            "channels": rng.choice((1, 3, 3, 3)),
        }
        extras: dict[str, dict[str, Any]] = {
            "patch-size": {"length": rows * columns + 1, "patch": None},
            "masked": {"mask_ratio": rng.choice(("0.75", "0.75", "0.6", "0.8"))},
            "embedding": {"d_model": rng.choice((64, 100, 128, 192, 256, 384)), "bias": rng.chance(0.7)},
        }
        return cls.model_validate(givens | {"patch": patch} | extras.get(form.id, {}))

    def check(self) -> None:
        super().check()
        require(self.mask_ratio is None or self.solve().encoder_tokens, "the encoder would get no token")

    @property
    def sought(self) -> str:
        if self.length:
            return "side"
        return "saving" if self.mask_ratio is not None else "parameters" if self.d_model else "tokens"

    def solve(self) -> Working:
        q, side = self.working(), self.patch_side
        if self.length:
            q.patches = self.length - self.class_tokens
            q.side = sqrt(Fraction(prod(self.sides)) / q.patches)
        else:
            q.grid = [(pixels - side) // (self.stride or side) + 1 for pixels in self.sides]
            q.patches = q.grid[0] * q.grid[1]
            q.tokens = q.patches + self.class_tokens
        tokens = self.length or q.tokens
        q.patch_values, q.scores = side * side * self.channels, tokens * tokens
        if self.d_model:
            q.projection = (q.patch_values + self.bias) * self.d_model
            q.position_table = self.learned_positions * tokens * self.d_model
            q.parameters = q.projection + q.position_table + self.class_tokens * self.d_model
        if self.mask_ratio is not None:
            q.visible = floor((tokens - self.class_tokens) * (1 - self.mask_ratio))
            q.masked, q.encoder_tokens = q.patches - q.visible, q.visible + self.class_tokens
            q.saving = ratio(tokens * tokens, q.encoder_tokens * q.encoder_tokens)
        q.patches_quadruple, q.projection_stays = True, True
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        if self.length:
            yield Step("There are $<<length>> - <<class_tokens>> = <<patches>>$ patches.", "patches")
            area = r"<<height>> \times << width or height >>"
            yield Step(
                rf"They share the image's area, so each has side $\sqrt{{{area} / <<patches>>}} = <<side>>$.", "side"
            )
        else:
            if self.stride or self.has_remainder:
                yield r"A side of $n$ fits $\lfloor (n - <<patch>>) / << stride or patch >> \rfloor + 1$ patches."
            else:
                yield "A side of $n$ pixels holds $n / <<patch>>$ patches."
            yield Step(r"So there are $<< grid | shape >> = <<patches>>$ patches.", "patches")
            yield Step("The sequence has $<<patches>> + <<class_tokens>> = <<tokens>>$ tokens.", "tokens")
        if self.d_model:
            yield Step(_FLATTENED, "patch_values")
            inputs = "(<<patch_values>> + 1)" if self.bias else "<<patch_values>>"
            yield Step(rf"The dense layer has ${inputs} \times <<d_model>> = <<projection>>$ parameters.", "projection")
            table = r"<< length or tokens >> \times <<d_model>> = " * self.learned_positions
            yield Step(f"Positions have ${table}<<position_table>>$.", "position_table")
            text = r"With any class token, $<<projection>> + <<position_table>> + <<class_tokens>> \times <<d_model>>"
            yield Step(text + " = <<parameters>>$.", "parameters")
        if self.mask_ratio is not None:
            text = r"The encoder sees $\lfloor <<patches>> \times << 1 - mask_ratio >> \rfloor = <<visible>>$ patches"
            yield Step(text + ", and the mask hides $<<masked>>$.", ("visible", "masked"))
            yield Step(
                "The encoder gets $<<visible>> + <<class_tokens>> = <<encoder_tokens>>$ tokens.", "encoder_tokens"
            )
            text = "Scores go as the square of the length: $(<< length or tokens >> / <<encoder_tokens>>)^2"
            yield Step(text + " << saving | equals >>$.", "saving")

    def witness(self) -> Quantities:
        from solvers.witness.patch_embeddings import Image, embedded

        return embedded(Image(**dict(self)))

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        if self.length:
            yield Mistake("area", "You gave the area of a patch, not its side.", {"side": q.side**2})
            across = self.height / q.side
            yield Mistake("across", "You gave the number of patches along the height.", {"side": across})
            return
        yield Mistake("no-class-token", "You left out the class token.", self.varied(class_tokens=0))
        yield Mistake("one-side", "You counted the patches along one side only.", self.varied(patches=q.grid[0]))
        message = "You made a token of each channel of a patch."
        yield Mistake("per-channel", message, self.varied(patches=q.patches * self.channels))
        if self.d_model:
            yield flipped_bias(self, self.bias)
            yield Mistake("no-positions", "You left out the position embeddings.", self.varied(learned_positions=False))
            yield Mistake("one-channel", "You left out the channels.", self.varied(channels=1))
        if self.mask_ratio is not None:
            yield Mistake("kept-masked", "You kept the masked share.", self.varied(mask_ratio=1 - self.mask_ratio))
            linear = {"saving": ratio(q.tokens, q.encoder_tokens)}
            yield Mistake("linear", "You took the scores to grow in proportion to the length.", linear)

    def claims(self) -> Iterator[Claim]:
        opening = "With the same patch size, an image twice as high and twice as wide would"
        if not (self.stride or self.has_remainder):
            why = "Twice as many patches would fit along each side."
            yield paired(
                "patches_quadruple", opening, "have four times as many patches", "have twice as many patches", why
            )
        if self.d_model:
            why = "All the patches share one dense layer."
            yield paired(
                "projection_stays", opening, "need a dense layer of the same size", "need a larger dense layer", why
            )
