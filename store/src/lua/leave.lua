expel(ARGV[1])
