"""The base of the tab's operators."""

from typing import Any

import bpy

from ...common import DelsartError, collect_warnings


class ReportingOperator(bpy.types.Operator):
    """One undo step, whose refusal and warnings reach the user as reports."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    def run(self, context: bpy.types.Context) -> str | None:
        """Do the work, and return a line for the status bar if there is something to say."""
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[Any]:
        try:
            with collect_warnings() as warnings:
                done = self.run(context)
        except DelsartError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if done:
            self.report({"INFO"}, done)
        for warning in warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}
