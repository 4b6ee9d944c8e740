from earned.cli.main import main

main()
