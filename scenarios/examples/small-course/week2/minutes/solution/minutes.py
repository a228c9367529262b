hours, minutes = divmod(int(input("Minutes: ")), 60)
print(f"{hours} h {minutes} min")
