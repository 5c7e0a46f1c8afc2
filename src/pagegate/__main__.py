from pagegate.cli.app import main

main()
