"""Search the lessons: python search_knowledge.py "an error or a question"."""

from misakanet.scripts.search_knowledge import main

if __name__ == "__main__":
    main()
