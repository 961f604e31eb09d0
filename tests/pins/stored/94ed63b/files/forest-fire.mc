[M2] (rulec)
#R 012345678//3:P33,21
#G 13
#C rulec:format 1
#C rulec:size 33x21
#C rulec:seed 5
#C rulec:edges wrap wall:0
#C rulec:states ground tree fire
#C rulec:param growth=30%
#C rulec:bundled forest-fire
#C Golly has no name for these rules: the header's is a stand-in.
1 0 0 1 0
1 0 0 1 1
1 1 0 1 0
1 1 0 1 1
1 1 1 1 0
1 1 1 1 1
2 1 0 3 0
2 2 2 6 6
2 3 0 0 0
2 3 0 3 0
2 4 6 6 6
2 5 6 6 6
2 6 6 0 0
2 6 6 5 6
2 6 6 6 6
3 0 0 7 0
3 0 0 8 8
3 9 0 0 0
3 10 0 10 0
3 13 13 0 0
3 15 15 15 11
3 15 15 15 12
3 15 15 15 14
3 15 15 15 15
4 16 0 19 0
4 17 17 23 22
4 17 17 24 24
4 19 0 18 0
4 21 24 20 20
4 24 24 20 20
5 0 0 0 26
5 0 0 27 25
5 0 30 0 0
5 29 28 0 0
6 31 32 33 34
