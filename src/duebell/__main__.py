from duebell.cli.main import main

main()
