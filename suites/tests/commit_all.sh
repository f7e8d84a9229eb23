# Makes the current folder a repo, with all its files in a commit.
set -e
git init --quiet --initial-branch=main --template=
git add .
git commit --quiet --message Start
