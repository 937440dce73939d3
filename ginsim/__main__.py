from ginsim.cli import main

main()
