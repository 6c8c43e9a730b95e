from paceline.policies.react import React as Champion

__all__ = ["Champion"]
