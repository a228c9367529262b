package main

import (
	"bufio"
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"strings"
	"time"
)

var input = bufio.NewScanner(os.Stdin)
var dice = rand.New(rand.NewSource(time.Now().UnixNano()))

func ask(prompt, atTheEnd string) string {
	fmt.Print(prompt)
	if !input.Scan() {
		return atTheEnd
	}
	return input.Text()
}

func isValid(text string) bool {
	number, err := strconv.Atoi(text)
	return err == nil && number >= 100 && len(text) == 3 &&
		text[0] != text[1] && text[1] != text[2] && text[0] != text[2]
}

func winsAGame() bool {
	secret := ""
	for !isValid(secret) {
		secret = strconv.Itoa(dice.Intn(1000))
	}
	fmt.Println("Random Number is : ", secret)
	for guess := ""; guess != secret; {
		if guess = ask("Input guess number : ", "0"); guess == "0" {
			return false
		} else if !isValid(guess) {
			fmt.Println("Wrong Input, Input again")
			continue
		}
		strikes, balls := 0, 0
		for place, digit := range guess {
			if found := strings.IndexRune(secret, digit); found == place {
				strikes++
			} else if found >= 0 {
				balls++
			}
		}
		fmt.Println("Strikes :", strikes, ", Balls :", balls)
	}
	return true
}

func wantsAnother() bool {
	for {
		switch strings.ToLower(ask("You win, one more(Y/N)?", "n")) {
		case "y", "yes":
			return true
		case "n", "no":
			return false
		}
		fmt.Println("Wrong Input, Input again")
	}
}

func main() {
	fmt.Println("Play Baseball")
	for winsAGame() && wantsAnother() {
	}
	fmt.Println("Thank you for using this program\nEnd of the Game")
}
