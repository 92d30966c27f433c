/** In red, green and blue: the colour that marks a plan's controls in its approval's picture. */
export const markColour = [232, 89, 12];
