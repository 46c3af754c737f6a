// What a reader would meet on the page as it is now laid out.
() => {
  document.getAnimations().forEach(animation => animation.finish()); // the sidebar slides when the width changes
  const root = document.querySelector("article") ?? document.body;
  const all = selector => [...root.querySelectorAll(selector)].filter(element => element.checkVisibility());
  const width = document.documentElement.clientWidth;
  const start = element => element.textContent.trim().slice(0, 60);

  const smallestLabel = image => { // in pixels. Matplotlib draws each label at 100 points, then scales it
    const svg = atob(image.src.split(",")[1]);
    const scales = [...svg.matchAll(/scale\(([\d.]+) -\1\)/g)].map(match => +match[1]);
    return 100 * Math.min(...scales) * image.clientWidth / svg.match(/viewBox="0 0 ([\d.]+)/)[1];
  };
  const lightness = element => Math.min(...getComputedStyle(element).color.match(/[\d.]+/g).slice(0, 3));
  const hasText = element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());

  const prose = root.cloneNode(true);
  prose.querySelectorAll("pre, code").forEach(code => code.remove());
  const ids = [...root.querySelectorAll("[id]")].map(element => element.id);
  return {
    overflow: document.documentElement.scrollWidth - width,
    cutOff: all(":has(> table), pre, .medbp-math")
      .filter(box => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > width + 1).map(start),
    labels: Object.fromEntries(all(".medbp-figure img").map(image => [image.parentNode.id, smallestLabel(image)])),
    pale: all("*").filter(element => hasText(element) && lightness(element) > 110).map(start),
    tableCaptions: all(".medbp-table figcaption").map(caption => caption.textContent),
    unnumbered: all("figure figcaption").map(start).filter(caption => !/^(Table|Figure|表|图) ?S?\d/.test(caption)),
    repeatedIds: ids.filter((id, place) => ids.indexOf(id) !== place),
    badImages: [...document.images].filter(image => !image.naturalWidth || !image.alt).map(image => image.src),
    links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    text: prose.textContent,
  };
}
