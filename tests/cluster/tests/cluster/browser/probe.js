// Runs before each page's own scripts, so that a test can read the page and delay its real traffic.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const words = (text) => text.replace(/\s+/g, " ").trim();
  const nextFrame = () => new Promise(requestAnimationFrame);
  const everyChange = { subtree: true, childList: true, characterData: true, attributes: true };

  const sent = [];
  const fetched = [];
  const held = [];
  let heldTypes = [];
  const spoken = [];
  let mostRows = 0;
  let actionGate;
  let actionsSent = 0;
  let unanswered = 0;
  let spoiledAnswers = [];

  // For WebKit, whose driver keeps no log.
  const faults = [];
  addEventListener("error", ({ message }) => faults.push(message));
  addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
  addEventListener("securitypolicyviolation", ({ effectiveDirective }) => faults.push(effectiveDirective));

  globalThis.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", (event) => {
        if (!event.isTrusted || !heldTypes.includes(JSON.parse(event.data).type)) return;
        event.stopImmediatePropagation();
        held.push({ socket: this, data: event.data });
      });
    }

    send(data) {
      sent.push(JSON.parse(data));
      super.send(data);
    }
  };

  const trueFetch = fetch;
  globalThis.fetch = async (address, options) => {
    fetched.push(String(address));
    if (String(address).includes("/actions")) {
      actionsSent++;
      await actionGate?.promise;
      const [answer, status] = [await trueFetch(address, options), spoiledAnswers.shift()];
      if (status === 0) throw new TypeError("The answer was lost.");
      return status ? new Response("", { status }) : answer;
    }
    unanswered++;
    return trueFetch(address, options).finally(() => unanswered--);
  };

  function stopHolding() {
    heldTypes = [];
    return held.splice(0);
  }

  function deliver(messages) {
    for (const { socket, data } of messages) socket.dispatchEvent(new MessageEvent("message", { data }));
  }

  new MutationObserver((changes) => {
    mostRows = Math.max(mostRows, all("#catalogue [data-lot]").length);
    const regionOf = ({ target }) =>
      (target instanceof Element ? target : target.parentElement)?.closest("[aria-live], [role=status], [role=alert]");
    for (const region of new Set(changes.map(regionOf))) {
      if (!region || region.ariaLive === "off" || !isShown(region) || region.closest("[aria-hidden=true]")) continue;
      spoken.push(words(region.textContent));
    }
  }).observe(document, { ...everyChange, attributes: false });

  const isEnabled = (element) => !element.matches(":disabled, [aria-disabled=true], button[aria-busy=true]");

  /** Those that a person can reach: in the top dialog if one is open, and else the view's before the frame's. */
  function reachable(selector) {
    const dialog = all("dialog:modal").at(-1);
    const places = dialog ? [dialog] : [...all("[role=menu], main"), document];
    return places.flatMap((place) => [...place.querySelectorAll(selector)]).filter(isShown);
  }

  /** The first whose name is exactly this, or else the first whose name has it. */
  function named(elements, name) {
    const namesOf = (element) => {
      const labels = [...(element.labels ?? [])].map((label) => label.textContent);
      const own = element.matches("select, textarea") ? [] : [element.textContent];
      return [element.getAttribute("aria-label") ?? "", ...labels, ...own].map(words);
    };
    const exact = elements.filter((element) => namesOf(element).includes(name));
    const partial = elements.filter((element) => namesOf(element).some((text) => text.includes(name)));
    return (exact.length ? exact : partial).find(isEnabled);
  }

  const rowsWith = (text) => reachable("tbody tr, li").filter((row) => words(row.innerText).includes(text));
  /** The choice that makes something new repeats the typed words, so it must be asked for by its own. */
  const creation = (name) =>
    reachable("[role=option]:has(.listbox-create)").find((option) => words(option.textContent).startsWith(name));
  const PRESSABLE = "button, a[href], summary, [role=option]";
  const FIELDS = "input, select, textarea";

  globalThis.probe = {
    control: (name) => named(reachable(PRESSABLE), name),
    controlInRow: (row, name) =>
      named(
        rowsWith(row).flatMap((found) => [...found.querySelectorAll(PRESSABLE)].filter(isShown)),
        name,
      ),
    tickOfRow: (row) => rowsWith(row)[0]?.querySelector("[type=checkbox]"),
    field: (label) => named(reachable(FIELDS), label),
    option: (label, name) => named([...(probe.field(label)?.options ?? [])], name),
    suggestion: (name) => named(reachable("[role=option]:not(:has(.listbox-create))"), name) ?? creation(name),
    /** A date or a colour is typed differently in each browser and locale. Returns whether it took the value. */
    setPickerValue(input, value) {
      if (!["date", "datetime-local", "time", "color"].includes(input.type)) return false;
      // React takes no notice of a value that is set through the element's own property.
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, value);
      for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
      return input.value === value;
    },
    /** So that no sticky bar lies over it. */
    centre: (element) => element.scrollIntoView({ block: "center", inline: "nearest" }),
    text: (selector) =>
      words(
        all(selector)
          .filter(isShown)
          .map((element) => element.value || element.innerText)
          .join(" "),
      ),
    takeFaults: () => faults.splice(0),
    engine: () => navigator.vendor,
    /** As Back or Forward would, with no reload. */
    async goTo(address) {
      history.pushState(null, "", address);
      dispatchEvent(new PopStateEvent("popstate"));
      await nextFrame();
    },
    isDrawn: () => all("h1").length > 0 && all(".loading").length === 0 && unanswered === 0,
    first: (selector) => all(selector)[0],
    count: (selector) => all(selector).length,
    usable: (selector, label = "") =>
      all(selector)
        .filter((element) => isShown(element) && isEnabled(element))
        // A dialog may stay for a moment after the page behind it has changed.
        .filter((element) => all("dialog:modal").at(-1)?.contains(element) ?? true)
        .find((element) => element.textContent.includes(label)),
    /** In the file's own pixels. An image with a choice of sizes reports its width on the page. */
    async pictureWidth(selector) {
      const [image] = all(selector);
      return image?.naturalWidth
        ? (await createImageBitmap(await (await trueFetch(image.currentSrc)).blob())).width
        : 0;
    },
    pictureSource: (selector) => all(selector).find((image) => image.naturalWidth)?.currentSrc ?? null,
    /** Each that has come over the network, and not from a cache. */
    downloads: () =>
      performance
        .getEntriesByType("resource")
        .filter(({ transferSize }) => transferSize > 0)
        .map(({ name }) => new URL(name).pathname),
    mostRows: () => mostRows,
    wallClock: () => Date.now(),
    scroll(selector, share) {
      const [scroller] = all(selector);
      scroller.scrollTop = share * (scroller.scrollHeight - scroller.clientHeight);
    },
    isInScrolledView(selector, scroller) {
      const [box, view] = [selector, scroller].map((it) => all(it)[0]?.getBoundingClientRect());
      return Boolean(box) && box.bottom > view.top && box.top < view.bottom;
    },
    hasFocus: (selector) => document.activeElement.matches(selector),
    /** Each text that a live region has offered to a screen reader. */
    spoken: () => spoken,
    attributes: (selector, name) => all(selector).map((element) => element.getAttribute(name)),
    style: (selector, property) => getComputedStyle(all(selector)[0]).getPropertyValue(property),
    title: () => document.title,
    requestsEndingIn: (ending) => fetched.filter((address) => address.endsWith(ending)).length,
    /** Differs after a reload. */
    loadedAt: () => performance.timeOrigin,
    hasAxe: () => "axe" in globalThis,
    async axeViolations() {
      // To preload, axe would fetch style sheets in a way of its own. Another site's frame is not the page's to mend.
      const { violations } = await axe.run({ preload: false, iframes: false, resultTypes: ["violations"] });
      return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    },
    bidsSent: () => sent.filter((message) => message.type === "bid"),

    throwLater: (message) =>
      setTimeout(() => {
        throw new Error(message);
      }),
    /** Tries four things that the policy forbids, and gives the directives that refused them. */
    async breachPolicy(otherOrigin) {
      const refused = new Set();
      addEventListener("securitypolicyviolation", (event) => refused.add(event.effectiveDirective));
      const picture = Object.assign(new Image(), { src: otherOrigin });
      picture.setAttribute("style", "color: red");
      document.body.append(picture, Object.assign(document.createElement("script"), { text: "probe = null" }));
      await Promise.allSettled([fetch(otherOrigin), picture.decode()]);
      for (let frame = 0; frame < 600 && refused.size < 4; frame++) await nextFrame();
      return [...refused].sort();
    },

    /** Keeps the server's messages of these types from the page, as a slow line would. */
    hold(...types) {
      heldTypes = types;
    },
    heldPrices: () => held.map(({ data }) => JSON.parse(data).price),
    /** Keeps the page's actions from the server, until `releaseActions`. */
    holdActions() {
      actionGate = Promise.withResolvers();
    },
    releaseActions: () => actionGate.resolve(),
    /** The next actions reach the server, but the page hears these statuses in place of its answers, or for 0 nothing. */
    spoilAnswers(...statuses) {
      spoiledAnswers = statuses;
    },
    doubleClick(selector) {
      for (const control of [...all(selector), ...all(selector)]) control.click();
    },
    scrollsSideways: () => document.documentElement.scrollWidth > document.documentElement.clientWidth,
    actionsSent: () => actionsSent,
    release: () => deliver(stopHolding()),
    lose: () => stopHolding().length,

    /** Releases what is held at so many a second, and counts the frames and the page's writes meanwhile. */
    async flood(perSecond) {
      const messages = stopHolding();
      const seen = { messages: messages.length, frames: 0, writes: 0, priceWrites: 0 };
      const price = document.getElementById("price");
      const observer = new MutationObserver((changes) => {
        seen.writes += changes.length;
        seen.priceWrites += changes.filter(({ target }) => price.contains(target)).length;
      });
      observer.observe(document, everyChange);
      const started = performance.now();
      const feeder = setInterval(() => {
        const due = Math.floor(((performance.now() - started) * perSecond) / 1000);
        deliver(messages.splice(0, due - (seen.messages - messages.length)));
      });
      for (let quietFrames = 0; quietFrames < 2; seen.frames++) {
        await nextFrame();
        if (!messages.length) quietFrames++;
      }
      clearInterval(feeder);
      observer.disconnect();
      return seen;
    },
  };
})();
