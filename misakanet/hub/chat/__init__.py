"""Verdicts and questions that come in from Feishu."""
