"""The fixed words of a derivation report."""

from ..proof.verdict import Verdict
from ..proof.words import say

VERDICTS = {
    Verdict.PROVED: say("proved", "已证明"),
    Verdict.CONFIRMED: say("confirmed", "数值验证"),
    Verdict.REFUTED: say("refuted", "不成立"),
    Verdict.DEFINITION: say("definition", "定义"),
    Verdict.UNCHECKED: say("unchecked", "未检验"),
}
TITLE = say("Derivations in pattern recognition", "模式识别公式推导手册")
KEY = say(
    "A step marked proved was shown by exact algebra for every dimension, and a separate numeric check agrees. "
    "One marked confirmed has no proof here, but held at every random sample; a cited theorem is never more than that. "
    "A dot over an equals sign means that terms which are the same for all classes are left out.",
    "标为“已证明”的步骤已用精确的代数运算对任意维数证明，并通过了独立的数值检验。"
    "标为“数值验证”的步骤在此未作证明，但在全部随机样本上成立，引用的定理都属于这一类。"
    "等号上加点表示略去了与类别无关的项。",
)
ASSUMPTIONS = say("Assumptions.", "假设：")
RESULTS = say("Results", "结论")
FIGURE = say("Figure", "图")
CITED = say("{} (cited).", "{}（引用）。")
RESIDUAL = say("In the numeric check, the relative residual stayed below {}.", "数值检验的相对残差小于 {}。")
SOLUTIONS = say("Worked solutions", "参考解答")
CONVENTIONS = say("Conventions.", "约定：")
ANSWER = say("Answer", "答案")
COLON = say(": ", "：")
