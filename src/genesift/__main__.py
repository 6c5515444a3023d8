from genesift.cli import main

main()
