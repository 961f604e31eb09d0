from rulec.tools.cli.main import main

main()
