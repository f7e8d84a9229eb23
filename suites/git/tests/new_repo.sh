# Makes a repo here. The branches main (checked out) and topic have changed the same line of notes.txt.
set -e
git init --quiet --initial-branch=main
echo base >notes.txt
git add notes.txt
git commit --quiet --message base
git checkout --quiet -b topic
echo topic >notes.txt
git commit --quiet --all --message topic
git checkout --quiet main
echo main >notes.txt
git commit --quiet --all --message main
