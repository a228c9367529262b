change = 1000 - int(input("Price: "))
print("500 won:", change // 500)
print("100 won:", change % 500 // 100)
