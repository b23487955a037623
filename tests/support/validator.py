"""Microsoft's Open XML SDK as the judge of the files that we write. .ci/run installs it."""

import json
import subprocess


def errors(path):
    done = subprocess.run(["ooxml-validator", path], capture_output=True, check=False, timeout=300)
    found = json.loads(done.stdout)["errors"]
    assert done.returncode == bool(found), done.stderr
    return [f"{each.get('path')} {each.get('xPath')}: {each['description']}" for each in found]
