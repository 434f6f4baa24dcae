"""What the program gives to `python3 -c`. It imports the translator from a JSON object of files on standard input."""

import sys

if __name__ == "__main__":
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        print(
            sys.executable + " is older than Python 3.11, which a rule needs: name another in HALOCELL_PYTHON", end=""
        )
        sys.exit(2)
    sys.path = [each for each in sys.path if each]

    import importlib.util
    import json
    from typing import Any

    files = {"python/halocell/__init__.py": "", **json.loads(sys.stdin.buffer.read())}

    class Importer:
        def find_spec(self, name: str, *_: Any, **__: Any) -> Any:
            path = "python/" + name.replace(".", "/")
            is_package = path + "/__init__.py" in files
            path += "/__init__.py" if is_package else ".py"
            loader: Any = self
            return (
                importlib.util.spec_from_loader(name, loader, origin=path, is_package=is_package)
                if path in files
                else None
            )

        def create_module(self, _spec: Any) -> None:
            return None

        def exec_module(self, module: Any) -> None:
            exec(compile(files[module.__spec__.origin], module.__spec__.origin, "exec"), vars(module))

    sys.meta_path.insert(0, Importer())
    sys.exit(importlib.import_module("halocell.rules.command").main(sys.argv[1]))
