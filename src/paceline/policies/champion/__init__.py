"""The default policy: a proven champion, and challengers from a model of censored times."""

from paceline.policies.champion.policy import Champion

__all__ = ["Champion"]
