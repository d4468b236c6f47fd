from hype.cli.main import run

run()
