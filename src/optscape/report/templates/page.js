// The page works without this script. It adds the search, the theme's switch, and smoother links.
const root = document.documentElement, all = (selector) => [...document.querySelectorAll(selector)];
root.classList.remove("plain");

const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

const form = document.querySelector(".filters"), search = document.getElementById("search");
// "Lemma 4" is to find "Lemmas 4 and 5" too.
const plain = (text) => text.trim().toLowerCase().replace(/\s+/g, " ").replace(/s (?=\d)/g, " ");
const families = all(".family").map((family) => {
  const parts = [...family.querySelectorAll(".claim > summary, .claim > dl > dd:not(.soft)")];
  return { family, text: plain(parts.map((part) => part.textContent).join(" ")) };
});

function filter() {
  const phrase = plain(search.value), words = phrase.split(" ");
  // "theorem 1" is a phrase if some claim has it, and else two words.
  const wanted = families.some(({ text }) => text.includes(phrase)) ? [phrase] : words;
  for (const { family, text } of families) family.classList.toggle("unwanted", !wanted.every((word) => text.includes(word)));
  const passes = (family) => getComputedStyle(family).display !== "none";
  const active = phrase !== "" || form.querySelector(":checked:not([value=all])") !== null;
  for (const group of all(".group")) {
    group.classList.toggle("unwanted", ![...group.querySelectorAll(".family")].some(passes));
    group.open ||= active;
  }
  const count = all(".family").filter(passes).length;
  document.getElementById("shown").value = active ? `${count || "None"} of ${families.length} shown` : "";
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.matches(".claim, .card, .fold")) return;
  const family = target.closest(".family");
  if (family && getComputedStyle(family).display === "none") {
    form.reset();
    filter();
  }
  const own = target.matches("details") ? target : target.querySelector("details");
  for (let fold = own; fold; fold = fold.parentElement.closest("details")) fold.open = true;
  own?.querySelector("summary").focus({ preventScroll: true });
  target.scrollIntoView();
}

if (form) {
  document.getElementById("by-text").hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", filter);
}
addEventListener("hashchange", reveal);
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && reveal());
for (const fold of all(".card > details")) {
  // An opened figure takes a row of its own, which may lie off the screen.
  fold.firstElementChild.addEventListener("click", () => setTimeout(() => fold.scrollIntoView({ block: "nearest" })));
}
reveal();

// For browsers that cannot open a fold by a style alone.
let folded = [];
addEventListener("beforeprint", () => (folded = all("details:not([open])")).forEach((fold) => (fold.open = true)));
addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
