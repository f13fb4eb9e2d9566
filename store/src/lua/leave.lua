expel(ARGV[1])
return apply()
