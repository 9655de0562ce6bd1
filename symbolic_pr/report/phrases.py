"""The fixed words of the reports."""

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
GRADES = {
    "correct": say("correct", "正确"),
    "rounded-early": say("rounded early", "舍入过早"),
    "other-convention": say("another convention", "约定不同"),
    "wrong": say("wrong", "错误"),
    "given": say("given", "已评分"),
    "unreadable": say("unreadable", "无法识别"),
}
MODEL_ANSWER = say("Model answer", "参考答案")
MARKS = say("Marks", "评分")
QUESTION = say("Question {}", "第 {} 题")
VARIANT = say("Variant {}", "第 {} 套")
SCHEME = say("Solutions and marking scheme", "参考解答与评分标准")
NAME = say("Name", "姓名")
STUDENT_NUMBER = say("Student number", "学号")
DIGITS = say(
    "Give each number as a decimal with at least three significant digits.", "各数值用小数表示，至少保留三位有效数字。"
)
CHECK = say("Check of the formulas", "公式检查报告")
CHECK_KEY = say(
    "A link marked proved was shown by exact algebra, and a separate numeric check agrees. "
    "One marked confirmed held at every random sample, or up to the printed rounding. "
    "A definition claims nothing. An unchecked link may be right or wrong. "
    "Each link is listed under its line number; definitions inside sentences are left out.",
    "标为“已证明”的等式已用精确的代数运算证明，并通过了独立的数值检验。"
    "标为“数值验证”的等式在全部随机样本上成立，或在所印的精度内成立。"
    "“定义”无需检验，“未检验”的等式可能对也可能错。各等式按行号列出，正文中的定义从略。具体原因用英文给出。",
)
