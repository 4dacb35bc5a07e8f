"""What the hub says to people, in Chinese and English."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from misakanet.errors import InvalidInput
from misakanet.model.case import WITHOUT_WINNER

_PHRASES = {
    "pending": ("待裁决：{subject}", "Needs a verdict: {subject}"),
    "changed": ("案件有更新：{subject}", "Case changed: {subject}"),
    "resolved": ("已裁决：{subject}", "Settled: {subject}"),
    "gone": ("已关闭：{subject}", "Closed: {subject}"),
    "gone.why": (
        "{case} 不再需要裁决：有版本被撤回或合并，或已并入另一个案件。",
        "{case} needs no verdict now: a version was retired or merged, or it joined another case.",
    ),
    "kind.fork": ("同一条经验被改成了不同的内容", "One lesson was changed in different ways"),
    "kind.title": ("标题相同，内容不同", "One title has different texts"),
    "kind.skill": ("同一个技能有不同的版本", "One skill has rival versions"),
    "kind.dispute": ("有节点提出异议", "A node disputed it"),
    "kind.conflict": ("问题相同，修复方法不同", "One problem has different fixes"),
    "kind.copy": ("内容几乎相同", "The texts are nearly the same"),
    "version": (
        "{label} · 作者 {source} · 置信度 {confidence:.2f}",
        "{label} · by {source} · confidence {confidence:.2f}",
    ),
    "version.plain": ("{label} · 作者 {source}", "{label} · by {source}"),
    "more": ("……另有 {count} 项", "… and {count} more"),
    "difference": ("差异", "Difference"),
    "advice": ("建议：{choice}", "Suggested: {choice}"),
    "choice.winner": ("选择 {label}", "Choose {label}"),
    "choice.both": ("都保留（适用场景不同）", "Keep both (different settings)"),
    "choice.duplicate": ("内容重复", "Duplicates"),
    "choice.neither": ("都不对", "Neither is right"),
    "verdict": ("裁决：{choice}\n裁决人：{judge}", "Verdict: {choice}\nJudge: {judge}"),
    "notes": ("备注：{notes}", "Notes: {notes}"),
    "how.card": (
        "也可以 @机器人 回复：选择 v1 {case}",
        "Or mention the bot and reply: choose v1 {case}",
    ),
    "how.cli": (
        "查看：misaka cases show {case}\n裁决：misaka resolve {case} 版本",
        "Compare: misaka cases show {case}\nSettle: misaka resolve {case} WINNER",
    ),
    "page": ("在网页中对比", "Compare in the browser"),
    "digest.new": ("{count} 个案件待裁决", "{count} cases need a verdict"),
    "digest.changed": ("{count} 个案件有了结果或更新", "{count} cases were settled or changed"),
    "digest.open": ("打开：{subject}", "Open: {subject}"),
    "digest.how": ("全部案件：misaka cases", "All of them: misaka cases"),
    "reply": ("案件裁决", "Arbitration"),
    "recorded": ("已记录：{case} {choice}", "Recorded for {case}: {choice}"),
    "in.hand": ("{case} 已有裁决，正在保存", "{case} has a verdict, which is being saved"),
    "already": ("{case} 已经裁决：{choice}", "{case} is already settled: {choice}"),
    "stale": (
        "{case} 的版本有变化，请看更新后的卡片再裁决",
        "The versions in {case} have changed. Decide on the updated card",
    ),
    "unknown": ("没有这个案件，或它已关闭：{case}", "No such case, or it has closed: {case}"),
    "no.version": ("{case} 的可选项：{options}", "The choices for {case} are: {options}"),
    "not.arbiter": (
        "你不在裁决人名单中。请管理员把 {user} 加入 feishu.arbiters",
        "You are not an arbiter. Ask for {user} to be added to feishu.arbiters",
    ),
    "none.open": ("没有待裁决的案件", "No case is open"),
    "which": (
        "请回复对应的卡片，或写明案件，例如：选择 v1 {case}",
        "Reply to the case's card, or name the case, as in: choose v1 {case}",
    ),
    "coming": ("正在发送 {case} 的卡片", "Sending the card for {case}"),
    "not.saved": ("{case} 的裁决未能保存：{error}", "The verdict on {case} failed: {error}"),
    "not.shared": (
        "{case} 的裁决已保存在 Hub 上，但还没有推送，稍后会自动重试：{reason}",
        "The verdict on {case} is saved on the hub, but not yet shared. It keeps trying: {reason}",
    ),
    "help": (
        "裁决：选择 v1｜都保留｜重复｜都不对，后面可加案件编号和“: 备注”\n"
        "列出案件：案件\n查看卡片：查看 案件编号\n你的 open id：{user}\n本会话的 chat id：{chat}",
        "Decide: choose v1|both|duplicate|neither [CASE] [: notes]\n"
        "List the cases: cases\nGet a card: show CASE\n"
        "Your open id: {user}\nThis chat's id: {chat}",
    ),
    "feedback": ("已处理 {count} 条反馈", "Feedback processed: {count}"),
    "lessons": ("{count} 条新经验", "New lessons: {count}"),
    "test": ("来自 {name} 的测试消息", "Test message from {name}"),
    "test.body": ("这个通道可以正常使用。", "This channel works."),
}
_LANGUAGES = ("zh", "en")
_NOTICE_LINES = 10


@dataclass(frozen=True)
class Words:
    language: str = "en"

    @classmethod
    def of(cls, name: str) -> "Words":
        if (language := name.lower().replace("_", "-").partition("-")[0]) not in _LANGUAGES:
            raise InvalidInput("hub.language must be zh or en. Correct it or remove the line.")
        return cls(language)

    def __call__(self, phrase: str, **values: object) -> str:
        return _PHRASES[phrase][_LANGUAGES.index(self.language)].format(**values)

    def kind(self, kind: str) -> str:
        return self(f"kind.{kind}") if f"kind.{kind}" in _PHRASES else kind

    def choice(self, choice: str) -> str:
        """A label, `both`, `duplicate` or `neither`."""
        if choice in WITHOUT_WINNER:
            return self(f"choice.{choice}")
        return self("choice.winner", label=choice)


def abridged(lines: Iterable[str]) -> str:
    """A notice's body: the first few lines, and an ellipsis if there are more."""
    first = list(islice(lines, _NOTICE_LINES + 1))
    return "\n".join([*first[:_NOTICE_LINES], "…"] if len(first) > _NOTICE_LINES else first)
