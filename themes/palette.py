"""A palette is a few base colours. Each role falls back to one of them, so a short palette is complete."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from textual.theme import Theme

BASE_COLOURS = (
    *("background", "surface", "panel", "foreground", "muted"),
    *("primary", "secondary", "accent", "success", "warning", "error"),
)

# A role is used as `$name` in TCSS and in styled text.
ROLE_FALLBACKS = {
    "secret": "accent",
    "sensitive": "warning",
    "pending": "warning",
    "expiring": "error",
    "verified": "success",
    "agent": "secondary",
    "outline": "panel",
    "selection": "panel",
    "critical": "error",
    "high": "error",
    "medium": "warning",
    "low": "secondary",
    "info": "muted",
    "series-1": "primary",
    "series-2": "secondary",
    "series-3": "warning",
    "series-4": "accent",
    "series-5": "error",
    "series-6": "success",
    "series-7": "foreground",
    "series-8": "muted",
}


@dataclass(frozen=True)
class Palette:
    name: str
    dark: bool
    background: str
    surface: str
    panel: str
    foreground: str
    muted: str
    primary: str
    secondary: str
    accent: str
    success: str
    warning: str
    error: str
    roles: Mapping[str, str] = field(default_factory=dict)

    def variables(self) -> dict[str, str]:
        roles = {role: self.roles.get(role, getattr(self, base)) for role, base in ROLE_FALLBACKS.items()}
        return {
            **roles,
            "muted": self.muted,
            "footer-background": self.surface,
            "footer-key-foreground": self.primary,
            "scrollbar": roles["outline"],
            "scrollbar-hover": self.muted,
            "scrollbar-active": self.primary,
            "scrollbar-background": self.background,
            "block-cursor-background": roles["selection"],
            "block-cursor-foreground": self.foreground,
            "block-cursor-text-style": "none",
            "block-cursor-blurred-background": self.surface,
            "button-focus-text-style": "bold",
        }

    def theme(self) -> Theme:
        return Theme(
            name=self.name,
            dark=self.dark,
            background=self.background,
            surface=self.surface,
            panel=self.panel,
            foreground=self.foreground,
            primary=self.primary,
            secondary=self.secondary,
            accent=self.accent,
            success=self.success,
            warning=self.warning,
            error=self.error,
            variables=self.variables(),
        )
