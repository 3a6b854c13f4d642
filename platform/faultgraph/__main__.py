from faultgraph.cli.main import main

main()
