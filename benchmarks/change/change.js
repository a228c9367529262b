const lines = require("readline").createInterface({ input: process.stdin, output: process.stdout });

lines.question("Price: ", (price) => {
  const change = 1000 - Number(price);
  console.log(`500 won: ${Math.floor(change / 500)}`);
  console.log(`100 won: ${Math.floor((change % 500) / 100)}`);
  lines.close();
});
