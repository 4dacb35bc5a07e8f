import pytest

from misakanet.failures.excerpt import focus, telling_lines

# The line marked with => is the one that tells.
OUTPUTS = {
    "python": """Traceback (most recent call last):
  File "/a/b.py", line 3, in load
    raise ConfigError("no section")
KeyError: 'db'
During handling of the above exception, another exception occurred:
=>app.ConfigError: the db section is missing""",
    "pytest": """tests/test_a.py::test_error_page PASSED [ 50%]
    def test_total():
E   =>ZeroDivisionError: division by zero
1 failed, 1 passed in 0.1s""",
    "node": """node:internal/modules/cjs/loader:1080
  throw err;
=>Error: Cannot find module 'left-pad'
    at Module._resolveFilename (node:internal/modules/cjs/loader:1077:15)
Node.js v18.17.0""",
    "go": """=>panic: assignment to entry in nil map
goroutine 1 [running]:
main.main()
exit status 2""",
    "go build": """# example/shop
=>./cart.go:41:2: declared and not used: total""",
    "rust": """   Compiling thiserror v1.0.1
warning: unused variable: `x`
=>error[E0382]: borrow of moved value: `cart`
  --> src/main.rs:4:5
error: could not compile `shop` due to 1 previous error""",
    "rust panic": """thread 'main' panicked at src/main.rs:9:37:
=>attempt to subtract with overflow
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace""",
    "java": """Exception in thread "main" java.lang.IllegalStateException: startup
\tat shop.Main.main(Main.java:9)
=>Caused by: java.net.BindException: Address already in use
\t... 12 more""",
    "gcc": """gcc -Werror -c a.c
=>a.c:1:10: fatal error: zlib.h: No such file or directory
compilation terminated.
make: *** [Makefile:2: a.o] Error 1""",
    "shell": """$ ./failover.sh --error-log x
starting
=>./failover.sh: line 4: jq: command not found
done""",
    "chinese": """正在连接服务器
=>错误：无法打开配置文件
已退出""",
    "http": """> GET /v1/items
=>HTTP/2 429
content-length: 0
closing""",
    "no sign": """starting
=>the moon is in the wrong phase""",
}


@pytest.mark.parametrize("kind", OUTPUTS)
def test_the_line_that_names_the_failure_is_first(kind):
    telling = OUTPUTS[kind].partition("=>")[2].partition("\n")[0]
    assert telling_lines(OUTPUTS[kind].replace("=>", ""))[0] == " ".join(telling.split())


def test_colours_times_and_repeats_are_dropped():
    log = "".join(f"2026-01-02 03:04:0{n} \x1b[31mERROR\x1b[0m: disk full\r\n" for n in range(9))
    assert telling_lines(log) == ["ERROR: disk full"]


def test_no_output_has_no_telling_line():
    assert telling_lines(" \n\n") == []


@pytest.mark.parametrize("query", ["pip timeout", " two\nlines ", "a long question, " * 40])
def test_a_question_is_left_as_it_is(query):
    assert focus(query) == query


@pytest.mark.parametrize(
    "noise", ["built one more part\n", "x", "İ ", "0 errors so far\n", "\x1b["]
)
def test_megabytes_shrink_to_the_telling_part(noise):
    filler = noise * (1_000_000 // len(noise))
    end = "\n" if "\n" in noise else ""
    focused = focus(f"$ ship it\n{filler} FATAL: quota is spent {end}{filler}")
    assert focused.startswith("$ ship it\n")
    assert "quota is spent" in focused
    assert len(focused) < 3000
