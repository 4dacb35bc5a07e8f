# Written by `misaka install`, which replaces this file.
name: misaka
description: Points to the team's lessons when a command fails, and remembers what fixed it.
provides_hooks: [pre_llm_call, transform_tool_result]
