// A model solution that uses readline, which switches the terminal to raw mode and echoes.
"use strict";
const readline = require("readline");

const terminal = readline.createInterface({ input: process.stdin, output: process.stdout });

/** @param {string} text */
const isValid = (text) => /^[1-9]\d\d$/.test(text) && new Set(text).size === 3;

/**
 * @param {string} prompt
 * @param {(line: string) => void} hear
 */
function ask(prompt, hear) {
  terminal.question(prompt, hear);
}

function startGame() {
  let secret = "";
  while (!isValid(secret)) secret = String(100 + Math.floor(Math.random() * 900));
  console.log("Random Number is : ", secret);
  askForGuess(secret);
}

/** @param {string} secret */
function askForGuess(secret) {
  ask("Input guess number : ", (guess) => {
    if (guess === "0") return terminal.close();
    if (!isValid(guess)) {
      console.log("Wrong Input, Input again");
      return askForGuess(secret);
    }
    const strikes = [...guess].filter((digit, place) => secret[place] === digit).length;
    const balls = [...guess].filter((digit) => secret.includes(digit)).length - strikes;
    console.log("Strikes :", strikes, ", Balls :", balls);
    return strikes === 3 ? askToPlayAgain() : askForGuess(secret);
  });
}

function askToPlayAgain() {
  ask("You win, one more(Y/N)?", (answer) => {
    if (/^(y|yes)$/i.test(answer)) return startGame();
    if (/^(n|no)$/i.test(answer)) return terminal.close();
    console.log("Wrong Input, Input again");
    return askToPlayAgain();
  });
}

terminal.on("close", () => console.log("Thank you for using this program\nEnd of the Game"));
console.log("Play Baseball");
startGame();
