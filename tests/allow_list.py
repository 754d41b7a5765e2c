"""An import-linter contract: a package imports only itself, the standard library and the modules listed."""

import sys

from importlinter import Contract, ContractCheck, fields, output


class AllowList(Contract):
    source_module = fields.StringField()
    allowed_modules = fields.ListField(subfield=fields.StringField())

    def check(self, graph, verbose):
        allowed = tuple(
            f"{name}." for name in (self.source_module, *self.allowed_modules, *sys.stdlib_module_names)
        )
        illegal = sorted(
            f"{importer} -> {imported}"
            for importer in {self.source_module, *graph.find_descendants(self.source_module)}
            for imported in graph.find_modules_directly_imported_by(importer)
            if not f"{imported}.".startswith(allowed)
        )
        return ContractCheck(kept=not illegal, metadata={"illegal": illegal})

    def render_broken_contract(self, check):
        for line in check.metadata["illegal"]:
            output.print_error(line)
