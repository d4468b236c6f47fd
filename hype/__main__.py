from hype.cli.main import main

main(prog_name="hype")
