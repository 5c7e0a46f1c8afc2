"""Converts Office Math (OMML) to LaTeX."""

import re

from pagegate.processors.formats.package import NOTHING, Xml, child, local_name

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def _commands(pairs: str) -> dict[str, str]:
    return {pair[0]: f"\\{pair[1:]}" for pair in pairs.split()}


SYMBOLS = _commands(
    "αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho "
    "σsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi "
    "ΩOmega ±pm ∓mp ×times ÷div ·cdot ⋅cdot ∙cdot ≤leq ≥geq ≠neq ≈approx ≡equiv ∼sim ∝propto ≪ll ≫gg ∞infty ∂partial "
    "∇nabla ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∀forall ∃exists ∅emptyset →to ←leftarrow ↔leftrightarrow "
    "⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots ⋮vdots ⋱ddots ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint "
    "∯oiint ∰oiiint ⋃bigcup ⋂bigcap ⋀bigwedge ⋁bigvee ⟨langle ⟩rangle 〈langle 〉rangle "
    "⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ℏhbar \\backslash"
)
ESCAPED = str.maketrans(
    {sign: f"{command} " for sign, command in SYMBOLS.items()}
    | {sign: f"\\{sign}" for sign in "{}%#$&_"}
    | {"−": "-", "–": "-", "‖": r"\|", "^": r"\^{}", "\u2061": "", "\u2062": "", "\u200b": ""}
)
ACCENTS = _commands("\u0302hat \u0303tilde \u0304bar \u0305bar \u0307dot \u0308ddot \u030ccheck \u20d7vec")
FUNCTION = re.compile(r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|exp|lim|min|max|det|sup|inf")
TEMPLATES = {
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
}
NEEDLESS_SPACE = re.compile(r"(\\[A-Za-z]+) +(?![A-Za-z ])")


def to_latex(math: Xml) -> str:
    return without_needless_spaces(_latex(math))


def without_needless_spaces(latex: str) -> str:
    return NEEDLESS_SPACE.sub(r"\1", " ".join(latex.split()))


def _latex(node: Xml) -> str:
    name = local_name(node)

    def part(tag: str) -> str:
        return _latex(child(node, M + tag))

    def setting(tag: str, default: str = "") -> str:
        return child(node, f"{M}{name}Pr", M + tag).get(M + "val", default)

    if name.endswith("Pr") or name in ("del", "moveFrom"):
        return ""
    if name in TEMPLATES:
        parts = {tag: part(tag) for tag in ("e", "sub", "sup", "lim")}
        if len(parts["e"]) > 1 and not re.fullmatch(r"\\[A-Za-z]+ ?|\d+", parts["e"]):
            parts["e"] = f"{{{parts['e']}}}"
        return TEMPLATES[name].format(**parts)
    match name:
        case "t":
            text = node.text or ""
            return f"\\{text} " if FUNCTION.fullmatch(text) else text.translate(ESCAPED)
        case "r" if child(node, M + "rPr", M + "nor") is not NOTHING:
            return rf"\text{{{''.join(map(_latex, node))}}}"
        case "f":
            top, bottom = part("num"), part("den")
            shapes = {"lin": f"{{{top}}}/{{{bottom}}}", "noBar": rf"{{{top} \atop {bottom}}}"}
            return shapes.get(setting("type"), rf"\frac{{{top}}}{{{bottom}}}")
        case "rad":
            return rf"\sqrt{f'[{degree}]' if (degree := part('deg')) else ''}{{{part('e')}}}"
        case "nary":
            limits = "".join(f"{sign}{{{text}}}" for sign, text in (("_", part("sub")), ("^", part("sup"))) if text)
            return f"{setting('chr', '∫').translate(ESCAPED)}{limits} {part('e')}"
        case "d":
            left, right = (setting(*each).translate(ESCAPED) or "." for each in (("begChr", "("), ("endChr", ")")))
            return rf"\left{left}{setting('sepChr', '|').join(map(_latex, node.iterchildren(M + 'e')))}\right{right}"
        case "acc":
            return ACCENTS.get(setting("chr"), r"\hat") + f"{{{part('e')}}}"
        case "bar":
            return (r"\overline" if setting("pos") == "top" else r"\underline") + f"{{{part('e')}}}"
        case "groupChr":
            return (r"\overbrace" if setting("pos") == "top" else r"\underbrace") + f"{{{part('e')}}}"
        case "m" | "eqArr":
            rows = r" \\ ".join(map(_latex, node.iterchildren(M + "mr", M + "e")))
            if name == "m":
                return rf"\begin{{matrix}}{rows}\end{{matrix}}"
            return r"\begin{aligned}" + rows.replace(r"\&", "&") + r"\end{aligned}"
        case "mr":
            return " & ".join(map(_latex, node.iterchildren(M + "e")))
        case _:
            return "".join(map(_latex, node))
