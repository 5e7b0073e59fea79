from optscape.cli import main

main()
