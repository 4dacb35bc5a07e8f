"""Words that say little, known beforehand, since a store of ten lessons cannot show it."""

EMPTY = """
i me my we us our you your he she it its they them their this that these those there here who whom
what which when where why how and or but if so as at by for from in into on onto with about than
then am being do does did done doing have has had having will would shall should can could may
might must also just very too quite really even ever though although because while whether such
some any each both either another someone something somewhere anything anyone thing things
get gets got getting goes went gone want wants please help let lets s t d ll m re ve itself way
don doesn didn isn via per etc able seems happen happens says said yet nobody anybody whatever
"""
EMPTY_CHINESE = """
的 了 吗 呢 吧 啊 呀 么 着 过 地 得 是 在 和 与 或 及 也 都 就 还 又 才 把 被 给 让
对 从 到 向 里 上 下 中 我 你 他 她 它 们 这 那 个 些 有 要 会 能 很 太 再 却 但 而
并 时 后 前 为 以 之 其 一 好 用 去 来 做 说 想 该 不 没 请 等 总 老 啥 咋 哪
怎么 怎样 怎么样 怎么办 如何 为什么 为啥 什么 哪些 哪个 哪里 是否 是不是 能不能
可以 能否 应该 需要 我们 我的 你们 这个 那个 这样 那样 一个 一下 一些 一直 总是
老是 还是 但是 可是 而且 或者 因为 所以 如果 然后 其实 已经 时候 之后 以后 之前
里面 请问 有没有 怎么回事 回事 明明 居然 突然 解决 办法 多少 就是 进行 出现 发现
导致 自己 的话 东西 出来 起来 特别 非常 帮忙 几个 好几个 不会 不要 到底 有点 多大
"""
GENERIC = """
error errors err fail failed failure fatal exception traceback most recent call last warning warn
info debug line file files directory folder path no not none non null true false found find exist
exists exit code status command run running use used using make made try new old all one two only
still again after before during without now never always sometimes first next more less up down
out off over back same different problem issue fix work works wrong bad invalid unable unexpected
expected unknown missing open read write load start stop end set add create check show see look
need give take return result value name type object module package function method class main test
tests app application program script process system user data input output message log version
default option argument config build install update change time number string key item list
src lib bin usr tmp var home opt py js ts txt com org www http https errno stack trace caused
reason detail note hint abort complete finish success ok got attribute defined self python node
other keep nothing every own once several few many much between through instead already put come
bash sh zsh java lang thread uncaught panic os runtime syntax near property undefined
KeyError ValueError TypeError RuntimeError OSError IOError IndexError NameError AttributeError
ImportError ModuleNotFoundError FileNotFoundError AssertionError SyntaxError ReferenceError ENOENT
OperationalError HTTPError RequestError ResponseError ClientError ValidationError RuntimeException
IllegalStateException IllegalArgumentException IOException CalledProcessError
"""
GENERIC_CHINESE = """
错误 报错 失败 异常 问题 文件 目录 无法 不能 没有 找不到 不存在 存在 命令 运行 执行
使用 程序 系统 代码 数据 返回 设置 配置 显示 处理 方法 正常 不行 不了 不到 警告 信息
提示 结果 别的 只有
"""
# What the system itself says, whichever program it fails. A phrase is one word here.
STOCK = """
is are was were be been to of cannot no-such-file command-not-found permission-denied
connection-refused denied connection connect refused timed timeout context deadline exceeded killed
forbidden unauthorized internal server request response access import defined allowed reference
eval url econnrefused eacces eperm
"""
# A bare word after one of these may be a name, as in "no such table users".
BEFORE_A_NAME = """
type class module table column relation operation package command named for user database role host
branch script target option key variable function method field property attribute symbol service
container image remote task rule plugin file directory flag project crate gem
"""
NEVER_A_NAME = """
is was has does not cannot in on or to of for named no-such-file command-not-found found failed
permission-denied connection-refused denied refused timeout unsupported forbidden eof invalid
unauthorized killed aborted missing exists unknown expired unavailable stop
"""
