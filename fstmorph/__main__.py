from fstmorph.cli import main

main()
