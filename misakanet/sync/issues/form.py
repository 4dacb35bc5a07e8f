"""The issue form through which a person gives feedback. GitHub and Gitea both read it."""

FORM: str = """\
name: Skill feedback
description: Tell the swarm how a skill worked for you.
title: "feedback: "
labels: [feedback, unprocessed]
body:
  - type: input
    id: skill
    attributes:
      label: Skill
      description: Its id, as `misaka skill list` shows it.
    validations:
      required: true
  - type: dropdown
    id: result
    attributes:
      label: Result
      options: [success, partial, failure]
    validations:
      required: true
  - type: textarea
    id: scenario
    attributes:
      label: Scenario
      description: What you tried to do, and what happened. Leave out secrets.
    validations:
      required: true
  - type: input
    id: node_id
    attributes:
      label: Node
      description: The machine or agent that used the skill. By default, your login.
  - type: input
    id: tags
    attributes:
      label: Tags
      description: Separated by commas.
  - type: input
    id: related_skills
    attributes:
      label: Related skills
      description: Separated by commas.
"""
