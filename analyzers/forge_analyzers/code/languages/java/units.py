"""Tests as the JVM's runners name them."""

from forge_analyzers.code.languages.units import Unit, UnitReader


class JvmUnits(UnitReader):
    def runner_name(self, unit: Unit) -> str:
        if unit.kind in ("suite", "test"):
            return unit.qualified
        *classes, last = unit.qualified.split(".")
        is_class = unit.kind == "class" or not classes
        return "$".join([*classes, last]) if is_class else f"{'$'.join(classes)}::{last}"
